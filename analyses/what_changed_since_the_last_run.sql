-- What is new, worse, resolved or no longer confirmed?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    status,
    previous_excess_disparity,
    excess_disparity,
    has_settings_changed
from {{ ref('bias_audit', 'findings') }}
where status != 'persisting'
order by status asc, impact desc nulls last
