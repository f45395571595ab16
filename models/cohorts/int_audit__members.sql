-- The minimum applies after the other filters.
with

activity as (
    select
        experiment_key,
        user_key,
        count(*) as interaction_count
    from {{ ref('bias_audit', 'int_audit__kept_interactions') }}
    group by experiment_key, user_key
)

select
    experiments.experiment,
    activity.experiment_key,
    activity.user_key,
    users.segment_key,
    activity.interaction_count
from activity
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on activity.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
    on activity.user_key = users.user_key
where activity.interaction_count >= experiments.min_interactions
