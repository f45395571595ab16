-- The minimum applies after the other filters.
with

activity as (
    select
        experiment,
        user_key,
        count(*) as interaction_count
    from {{ ref('bias_audit', 'int_audit__kept_interactions') }}
    group by experiment, user_key
)

select
    activity.experiment,
    activity.user_key,
    users.segment_key,
    activity.interaction_count
from activity
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on activity.experiment = experiments.experiment
inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
    on activity.user_key = users.user_key
where activity.interaction_count >= experiments.min_interactions
