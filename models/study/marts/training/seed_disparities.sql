select
    fits.experiment,
    fits.algorithm,
    fits.seed,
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
inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on cells.view_key = fits.view_key
where fits.seed is not null and cells.basis = 'group'
