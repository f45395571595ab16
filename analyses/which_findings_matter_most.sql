-- Which findings move the most users' lists?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    status,
    user_count,
    expected_preference_ratio,
    output_preference_ratio
from {{ ref('bias_audit', 'findings') }}
where status != 'resolved'
order by impact desc nulls last
limit 20
