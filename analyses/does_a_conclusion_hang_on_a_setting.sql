-- Where does another setting of the same algorithm flip the sign of a disparity?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    category,
    min(bias_disparity) as lowest_disparity,
    max(bias_disparity) as highest_disparity,
    min(bias_disparity) < 0 and max(bias_disparity) > 0 as has_both_signs
from {{ ref('bias_audit', 'tuning_disparities') }}
where group_attribute = 'all'
group by experiment, algorithm, category
order by has_both_signs desc, experiment asc, algorithm asc, category asc
