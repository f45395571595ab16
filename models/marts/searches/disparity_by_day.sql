select
    algorithms.experiment,
    algorithms.algorithm,
    cells.group_attribute,
    cells.user_group,
    cells.category,
    views.served_on as {{ quoted_name('day') }},
    cells.user_count,
    cells.category_user_count,
    cells.expected_preference_ratio,
    cells.output_preference_ratio,
    cells.excess_disparity,
    cells.excess_ci_low,
    cells.excess_ci_high
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
inner join {{ ref('bias_audit', 'int_audit__searched_views') }} as views on cells.view_key = views.view_key
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on views.main_view_key = algorithms.view_key
where views.served_on is not null
