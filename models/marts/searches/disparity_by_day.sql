select
    algorithms.experiment,
    algorithms.algorithm,
    cells.group_attribute,
    cells.user_group,
    cells.category,
    cells.served_on as {{ quoted_name('day') }},
    cells.user_count,
    cells.category_user_count,
    cells.expected_preference_ratio,
    cells.output_preference_ratio,
    cells.excess_disparity,
    cells.excess_ci_low,
    cells.excess_ci_high
from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as cells
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.parent_key = algorithms.view_key
where cells.kind = 'day'
