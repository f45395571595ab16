-- The formulas are in macros/estimator/list_users.sql.
{{ list_users_of(
    ref('bias_audit', 'int_audit__slots'), '(' ~ all_history_sizes() ~ ')', ref('bias_audit', 'int_audit__views')
) }}
