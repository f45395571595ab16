select
    trials.experiment,
    trials.algorithm,
    trials.tried_setting as setting,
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
inner join {{ ref('bias_audit', 'int_audit__trained_views') }} as trials
    on estimates.view_key = trials.view_key
where trials.tried_setting is not null and estimates.basis = 'group'
