{% set trial = ['experiment', 'algorithm', 'setting'] %}

with

trials as (
    select
        *,
        variant as setting
    from {{ ref('bias_audit', 'int_audit__systems') }}
    where role = 'trial'
),

everyone as (
    select
        *,
        avg(abs(excess_disparity)) over (partition by experiment, algorithm, setting)
            as mean_absolute_excess_disparity,
        row_number() over (
            partition by experiment, algorithm, setting
            order by input_preference_ratio desc, {{ bytewise('category') }} asc
        ) as place
    from {{ ref('bias_audit', 'tuning_disparities') }}
    where group_attribute = 'all'
)

select
    trials.experiment,
    trials.algorithm,
    trials.setting,
    measured.ndcg as validation_ndcg,
    everyone.category as top_category,
    everyone.bias_disparity,
    everyone.mean_absolute_excess_disparity,
    trials.is_eligible,
    trials.is_chosen
from trials
left join {{ ref('bias_audit', 'int_audit__group_accuracy') }} as measured
    on trials.system_key = measured.system_key and measured.group_attribute = 'all'
left join everyone on {{ same(trial, 'trials', 'everyone') }} and everyone.place = 1
