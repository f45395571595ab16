select
    systems.experiment,
    systems.algorithm,
    systems.seed,
    cells.group_attribute,
    cells.user_group,
    cells.category,
    cells.user_count,
    cells.category_user_count,
    cells.output_preference_ratio,
    cells.bias_disparity,
    cells.excess_disparity,
    cells.excess_ci_low,
    cells.excess_ci_high
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on cells.system_key = systems.system_key
where systems.is_one_fit and systems.seed is not null and cells.basis = 'group'
