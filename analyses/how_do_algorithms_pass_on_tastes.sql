-- The paper's first question: what happens to everyone's tastes under each algorithm?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    category,
    algorithm,
    input_preference_ratio,
    output_preference_ratio,
    bias_disparity,
    excess_disparity,
    verdict
from {{ ref('bias_audit', 'bias_disparity') }}
where group_attribute = 'all'
order by experiment asc, category asc, bias_disparity desc
