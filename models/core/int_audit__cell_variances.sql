{{ config(materialized='view') }}

-- The formulas are in macros/estimator/variances.sql.
{{ cell_variances_of(ref('bias_audit', 'int_audit__cell_sums')) }}
