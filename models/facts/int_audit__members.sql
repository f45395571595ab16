-- The users of each cohort. The minimum applies after the other filters.
with

activity as (
    select
        experiment_key,
        user_key,
        count(*) as pair_count,
        {{ count_if('amount > 0') }} as counted_pair_count,
        sum(amount) as chosen_total,
        {{ ratio('power(sum(amount), 2)', 'sum(amount * amount)') }} as effective_pair_count
    from {{ ref('bias_audit', 'int_audit__choices') }}
    group by experiment_key, user_key
)

select
    activity.*,
    -- Each segment has three parts: the light, medium and heavy thirds of the cohort. Users with as
    -- many pairs go together, by the middle of their places.
    cast(3 * users.segment_key {% if 'activity' in audit_settings().attributes %} + floor({{ ratio(
        '3 * (rank() over (partition by activity.experiment_key order by activity.pair_count) - 1'
        ~ ' + count(*) over (partition by activity.experiment_key order by activity.pair_count))',
        '2 * count(*) over (partition by activity.experiment_key)'
    ) }}) {% endif %} as integer) as segment_key
from activity
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on activity.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on activity.user_key = users.user_key
where activity.pair_count >= experiments.min_interactions
