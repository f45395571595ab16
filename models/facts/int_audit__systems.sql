-- A system is one set of lists to measure, and all pass through the same formulas. Its role is `audited`;
-- one `seed` of an audited system that pools several; a tuning `trial`; one strength of a re-ranker's
-- `sweep`; or its offsets on `unseen` users.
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
        min(seed) as seed,
        nullif(count(distinct seed), 0) as seed_count,
        min(fold) as lowest_fold,
        max(fold) as highest_fold,
        {{ count_if('was_trained') }} as trained_count
    from fits
    where lists_path is not null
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
        cast(null as bigint) as seed,
        cast(null as bigint) as seed_count,
        min(served.lowest_fold) as lowest_fold,
        max(served.highest_fold) as highest_fold,
        0 as trained_count
    from {{ ref('bias_audit', 'int_audit__served_systems') }} as served
    inner join experiments on lower(served.named_experiment) in ('', lower(experiments.experiment))
    group by experiments.experiment, served.algorithm, served.served_key
),

keyed as (
    select
        cast(row_number() over (
            order by systems.experiment, systems.algorithm, systems.role, systems.variant
        ) as integer) as system_key,
        experiments.experiment_key,
        systems.*,
        systems.role = 'audited' and lower(systems.algorithm) = lower(experiments.compare_to) as is_baseline,
        systems.role in ('audited', 'seed') and coalesce(systems.seed_count, 1) = 1 as is_one_fit
    from systems
    inner join experiments on systems.experiment = experiments.experiment
)

select
    *,
    is_one_fit and coalesce(seed = {{ audit_settings().seed }}, true) as is_first_fit,
    case
        when role = 'seed'
            then max(case when role = 'audited' then system_key end) over (partition by experiment, algorithm)
    end as pooled_key,
    case
        when role in ('audited', 'seed') and not bool_or(is_baseline) over (partition by experiment, algorithm)
            then min(case when is_baseline then system_key end) over (partition by experiment)
    end as baseline_key
from keyed
