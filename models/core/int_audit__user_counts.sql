{{ config(materialized='view') }}

-- The formulas are in macros/estimator/users.sql.
{{ user_counts_of(
    ref('bias_audit', 'int_audit__counts'), ref('bias_audit', 'int_audit__view_users'),
    ref('bias_audit', 'int_audit__views')
) }}
