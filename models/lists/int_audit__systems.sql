-- A system is one set of lists to measure. Its role is `audited`, or it is a tuning `trial` or one
-- strength of a re-ranker's `sweep`. All three pass through the same formulas.
with

systems as (
    select distinct
        experiment,
        algorithm,
        role,
        variant,
        is_chosen,
        is_eligible,
        base,
        strength,
        cast(null as integer) as served_key
    from {{ ref('bias_audit', 'int_audit__fits') }}
    union all
    select distinct
        experiments.experiment,
        served.algorithm,
        'audited' as role,
        '' as variant,
        cast(null as boolean) as is_chosen,
        cast(null as boolean) as is_eligible,
        {{ as_text('null') }} as base,
        {{ as_float('null') }} as strength,
        served.served_key
    from {{ ref('bias_audit', 'stg_audit__served_systems') }} as served
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on lower(served.named_experiment) in ('', lower(experiments.experiment))
)

select
    cast(row_number() over (order by experiment, algorithm, role, variant) as integer)
        as system_key,
    *
from systems
