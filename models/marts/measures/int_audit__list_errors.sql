{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

{% set settings = audit_settings() %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

audited as (
    select * from {{ ref('bias_audit', 'int_audit__algorithms') }}
    where view_key in (select view_users.view_key from {{ ref('bias_audit', 'int_audit__view_users') }} as view_users)
)

select
    {{ error_columns(1, experiment_setting_of('experiments.experiment') ~ " || ' has no list to audit'
        || coalesce(' from ' || experiments.period_start || ' to ' || experiments.period_end, '')
        || ': none shows an item of its categories, within list_length'
        || case when experiments.min_interactions > 0 then ', to a user who has a history in it' else '' end
        || '. Check that the lists belong to these inputs, or loosen its settings.'
        || coalesce(' Its sample has only ' || experiments.sample_users || ' users, so try a larger one.', '')") }}
from experiments
left join audited on experiments.experiment = audited.experiment
where
    audited.experiment is null
    and {{ 'true' if settings.algorithms or 'served_lists' in settings.inputs else 'false' }}

union all
select
    {{ error_columns(2, experiment_setting_of('experiments.experiment', 'compare_to') ~ " || ' is \"'
        || experiments.compare_to
        || case when count(*) over (partition by experiments.experiment) > 1 or baseline.algorithm is null
            then '\", which has no list to audit.'
            else '\", and no other algorithm has a list to compare with it.' end",
        'case when baseline.algorithm is null then experiments.compare_to end', 'audited.algorithm') }}
from experiments
inner join audited on experiments.experiment = audited.experiment
left join audited as baseline
    on experiments.experiment = baseline.experiment and lower(experiments.compare_to) = lower(baseline.algorithm)
where
    experiments.compare_to is not null
    and (baseline.algorithm is null or experiments.experiment in (
        select alone.experiment from audited as alone
        group by alone.experiment
        having count(*) = 1
    ))
