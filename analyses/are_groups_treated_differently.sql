-- The paper's second question: where does a group's disparity differ from everyone else's?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    user_count,
    excess_disparity,
    other_excess_disparity,
    ci_low,
    ci_high,
    q_value
from {{ ref('bias_audit', 'disparity_gaps') }}
where has_enough_users
order by q_value < 0.05 desc nulls last, abs(gap) desc nulls last
