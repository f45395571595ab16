-- A temporal split holds out what happened after one moment, so no model sees the future.
with

moments as (
    select
        interactions.experiment,
        experiments.test_share,
        interactions.occurred_at,
        count(*) as interaction_count
    from {{ ref('bias_audit', 'int_audit__cohort_interactions') }} as interactions
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on interactions.experiment = experiments.experiment
    where experiments.split_method = 'temporal' and interactions.occurred_at is not null
    group by interactions.experiment, experiments.test_share, interactions.occurred_at
),

progress as (
    select
        experiment,
        test_share,
        occurred_at,
        sum(interaction_count) over (partition by experiment order by occurred_at) as count_so_far,
        sum(interaction_count) over (partition by experiment) as total_count
    from moments
)

select
    experiment,
    min(occurred_at) as last_training_at,
    max(occurred_at) as last_at
from progress
where {{ ratio('total_count - count_so_far', 'total_count') }} <= test_share
group by experiment
