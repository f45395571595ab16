-- Which algorithms are both accurate and true to users' tastes?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    ndcg,
    mean_absolute_excess_disparity,
    flagged_category_count
from {{ ref('bias_audit', 'scorecard') }}
where group_attribute = 'all'
order by experiment, mean_absolute_excess_disparity
