-- Lists without a fold have nothing held out, so their row has no figures.
select
    systems.experiment,
    systems.algorithm,
    cohorts.group_attribute,
    cohorts.user_group,
    coalesce(measured.user_count, 0) as user_count,
    measured.ndcg,
    measured.precision_at_k as {{ quoted_name('precision') }},
    measured.recall_at_k as recall
from {{ ref('bias_audit', 'int_audit__systems') }} as systems
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts on systems.experiment = cohorts.experiment
left join {{ ref('bias_audit', 'int_audit__group_accuracy') }} as measured
    on
        systems.system_key = measured.system_key
        and cohorts.group_attribute = measured.group_attribute
        and cohorts.user_group = measured.user_group
where systems.role = 'audited'
