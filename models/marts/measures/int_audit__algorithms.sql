-- The views that are published, under their names. A mart joins this, and so sees no other view.
with

algorithms as (
    select distinct
        view_key,
        experiment_key,
        algorithm,
        true as is_served,
        false as should_reach_everyone,
        cast(null as bigint) as seed,
        cast(null as bigint) as seed_count
    from {{ ref('bias_audit', 'int_audit__served_views') }}
    union all
    select
        view_key,
        experiment_key,
        algorithm,
        false as is_served,
        base is null as should_reach_everyone,
        seed,
        seed_count
    from {{ ref('bias_audit', 'int_audit__trained_views') }}
    where kind = 'trained'
)

select
    algorithms.*,
    experiments.experiment,
    case
        when lower(algorithms.algorithm) != lower(experiments.compare_to)
            then min(case when lower(algorithms.algorithm) = lower(experiments.compare_to) then algorithms.view_key end)
                over (partition by algorithms.experiment_key)
    end as baseline_view_key
from algorithms
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on algorithms.experiment_key = experiments.experiment_key
