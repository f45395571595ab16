-- The paper's third question: what do users get who never, or only, chose a category?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    category,
    extreme,
    algorithm,
    user_count,
    output_preference_ratio
from {{ ref('bias_audit', 'extreme_preferences') }}
where group_attribute = 'all'
order by experiment, category, extreme, output_preference_ratio
