select
    systems.experiment,
    systems.algorithm,
    systems.seed,
    scores.fold,
    user_groups.group_attribute,
    user_groups.user_group,
    count(*) as user_count,
    avg(scores.ndcg) as ndcg,
    avg(scores.precision_at_k) as {{ quoted_name('precision') }},
    avg(scores.recall_at_k) as recall,
    avg(calibration.miscalibration) as miscalibration
from {{ ref('bias_audit', 'int_audit__user_accuracy') }} as scores
{{ join_groups('scores') }}
left join {{ ref('bias_audit', 'int_audit__user_calibration') }} as calibration
    on {{ same(['system_key', 'fold', 'user_key'], 'scores', 'calibration') }}
where systems.is_one_fit
group by
    systems.experiment, systems.algorithm, systems.seed, scores.fold,
    user_groups.group_attribute, user_groups.user_group
