-- The users of each cohort. The minimum applies after the other filters, and a sample after that.
{% set settings = audit_settings() %}

with

histories as (
    select
        choices.experiment_key,
        choices.user_key,
        count(*) as pair_count,
        sum(choices.amount) as n,
        {{ effective_size('choices.amount') }} as effective_pair_count
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    {{ join_sample('choices.experiment_key', 'choices.user_key', settings) }}
    group by choices.experiment_key, choices.user_key
),

eligible as (
    select
        histories.*,
        users.profile_key
    from histories
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on histories.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on histories.user_key = users.user_key
    where histories.pair_count >= experiments.min_interactions
),

-- Thirds of the cohort, by their pairs. Users with as many go together, by the middle of their places.
with_activity as (
    select
        *,
        {% if 'activity' in settings.attributes %}
            case floor(3 * (
                rank() over (partition by experiment_key order by pair_count) - 1
                + count(*) over (partition by experiment_key order by pair_count)
            ) / {{ as_float('2 * count(*) over (partition by experiment_key)') }})
                when 0 then 'light'
                when 1 then 'medium'
                else 'heavy'
            end as activity
        {% else %}
            '' as activity
        {% endif %}
    from eligible
)

select
    experiment_key,
    user_key,
    pair_count,
    n,
    effective_pair_count,
    activity,
    -- A segment is the members who are alike in every way that groups them. Each group is a set of segments.
    cast(dense_rank() over (order by experiment_key, profile_key, activity) as integer) as segment_key
from with_activity
