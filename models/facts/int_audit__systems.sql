-- A system is one set of lists to measure. Its role is `audited`, or it is a tuning `trial` or one
-- strength of a re-ranker's `sweep`. All three pass through the same formulas.
-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

fits as (
    {{ trained('fits') }}
),

systems as (
    select
        experiment,
        algorithm,
        role,
        variant,
        is_chosen,
        is_eligible,
        base,
        strength,
        cast(null as integer) as served_key,
        min(fold) as lowest_fold,
        max(fold) as highest_fold,
        {{ count_if('was_trained') }} as trained_count
    from fits
    group by experiment, algorithm, role, variant, is_chosen, is_eligible, base, strength
    union all
    select
        experiments.experiment,
        served.algorithm,
        'audited' as role,
        '' as variant,
        cast(null as boolean) as is_chosen,
        cast(null as boolean) as is_eligible,
        {{ as_text('null') }} as base,
        {{ as_float('null') }} as strength,
        served.served_key,
        min(served.lowest_fold) as lowest_fold,
        max(served.highest_fold) as highest_fold,
        0 as trained_count
    from {{ ref('bias_audit', 'int_audit__served_systems') }} as served
    inner join experiments on lower(served.named_experiment) in ('', lower(experiments.experiment))
    group by experiments.experiment, served.algorithm, served.served_key
)

select
    cast(row_number() over (order by systems.experiment, systems.algorithm, systems.role, systems.variant) as integer)
        as system_key,
    experiments.experiment_key,
    systems.*
from systems
inner join experiments on systems.experiment = experiments.experiment
