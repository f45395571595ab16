-- The formulas are in macros/estimator/counts.sql.
{{ counts_of(
    ref('bias_audit', 'int_audit__list_users'), ref('bias_audit', 'int_audit__slots'),
    ref('bias_audit', 'int_audit__history_counts')
) }}
