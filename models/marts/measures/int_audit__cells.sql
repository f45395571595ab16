{{ config(materialized='view') }}

-- Each group's estimates, with the range that they are judged by.
select
    estimates.*,
    fair.no_drift_reason,
    fair.drift,
    fair.drift_margin,
    fair.drift_down,
    fair.drift_up,
    fair.fair_low,
    fair.fair_high
from {{ ref('bias_audit', 'int_audit__estimates') }} as estimates
inner join {{ ref('bias_audit', 'int_audit__fair_ranges') }} as fair
    on {{ same(['view_key', 'category_key'], 'estimates', 'fair') }}
where estimates.basis = 'group'
