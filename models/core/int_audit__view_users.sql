-- The formulas are in macros/estimator/users.sql.
{{ view_users_of(ref('bias_audit', 'int_audit__list_users')) }}
