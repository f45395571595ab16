-- Whether each view's lists come after the history that they are set against. Only then can tastes have drifted.
with

users as (
    select
        experiment_key,
        min(occurred_at) < max(occurred_at) as has_times,
        min(case when is_held_out then occurred_at end) >= max(case when not is_held_out then occurred_at end)
            as holds_out_the_latest
    from {{ ref('bias_audit', 'int_audit__sampled_choices') }}
    group by experiment_key, user_key
),

-- Held-out rows that were given may be the latest or a random part, and their times tell which.
histories as (
    select
        experiment_key,
        bool_or(has_times) as has_times,
        10 * {{ count_if('holds_out_the_latest') }} > 9 * count(holds_out_the_latest) as holds_out_the_latest
    from users
    group by experiment_key
),

folded as (
    select distinct view_key from {{ ref('bias_audit', 'int_audit__list_users') }}
    where history_key != experiment_key
)

select
    views.view_key,
    views.experiment_key,
    coalesce(histories.has_times, false) as has_times,
    folded.view_key is not null and experiments.split_method not in ('temporal', 'last')
    and histories.holds_out_the_latest is not true as has_random_folds
from {{ ref('bias_audit', 'int_audit__views') }} as views
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on views.experiment_key = experiments.experiment_key
left join histories on views.experiment_key = histories.experiment_key
left join folded on views.view_key = folded.view_key
