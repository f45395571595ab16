{{ config(materialized='view') }}

-- Each experiment's served lists at their full length: in its window, for its members.
with

systems as (
    select distinct
        served_key,
        algorithm,
        lower(named_experiment) as named_experiment
    from {{ ref('bias_audit', 'stg_audit__served_systems') }}
),

experiment_systems as (
    select
        experiments.experiment,
        experiments.period_start,
        experiments.period_end,
        systems.served_key,
        systems.algorithm
    from systems
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on systems.named_experiment in ('', lower(experiments.experiment))
)

select
    experiment_systems.experiment,
    experiment_systems.algorithm,
    served.served_key,
    served.fold,
    served.served_at,
    served.user_key,
    members.segment_key,
    served.item_key,
    served.rank,
    served.score
from {{ ref('bias_audit', 'stg_audit__served_lists') }} as served
inner join experiment_systems on served.served_key = experiment_systems.served_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on experiment_systems.experiment = members.experiment and served.user_key = members.user_key
where
    experiment_systems.period_end is null
    or (
        served.served_at > experiment_systems.period_start
        and served.served_at <= experiment_systems.period_end
    )
