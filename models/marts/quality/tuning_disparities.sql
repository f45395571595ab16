select
    systems.experiment,
    systems.algorithm,
    systems.variant as setting,
    estimates.group_attribute,
    estimates.user_group,
    estimates.category,
    estimates.user_count,
    estimates.category_user_count,
    estimates.input_preference_ratio,
    estimates.output_preference_ratio,
    estimates.bias_disparity,
    estimates.excess_disparity
from {{ ref('bias_audit', 'int_audit__estimates') }} as estimates
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
    on estimates.system_key = systems.system_key
where systems.role = 'trial' and estimates.basis = 'group'
