select
    fits.experiment,
    fits.algorithm,
    fits.seed,
    folds.fold,
    user_groups.group_attribute,
    user_groups.user_group,
    count(*) as user_count,
    avg(scores.ndcg) as ndcg,
    avg(scores.precision_at_k) as {{ quoted_name('precision') }},
    avg(scores.recall_at_k) as recall,
    avg(calibration.miscalibration) as miscalibration
from {{ ref('bias_audit', 'int_audit__user_accuracy') }} as scores
inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on scores.view_key = fits.view_key
inner join {{ ref('bias_audit', 'int_audit__folds') }} as folds on scores.history_key = folds.history_key
{{ join_groups('scores', has_cuts=false) }}
left join {{ ref('bias_audit', 'int_audit__user_calibration') }} as calibration
    on {{ same(['view_key', 'history_key', 'user_key'], 'scores', 'calibration') }} and calibration.cut_key = 0
group by
    fits.experiment, fits.algorithm, fits.seed, folds.fold,
    user_groups.group_attribute, user_groups.user_group
