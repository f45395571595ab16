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

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

eligible as (
    select
        histories.*,
        users.is_served,
        users.profile_key
    from histories
    inner join experiments on histories.experiment_key = experiments.experiment_key
    inner join users on histories.user_key = users.user_key
    where histories.pair_count >= experiments.min_interactions

    {% if settings.has_fixed_shares %}
        -- Fixed shares need no history.
        union all
        select
            experiments.experiment_key,
            users.user_key,
            0 as pair_count,
            null as n,
            null as effective_pair_count,
            users.is_served,
            users.profile_key
        from users
        cross join experiments
        {{ join_sample('experiments.experiment_key', 'users.user_key', settings) }}
        left join histories
            on experiments.experiment_key = histories.experiment_key and users.user_key = histories.user_key
        where experiments.min_interactions = 0 and users.is_served and histories.user_key is null
    {% endif %}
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
    members.experiment_key,
    members.user_key,
    members.pair_count,
    members.n,
    members.effective_pair_count,
    members.activity,
    {{ 'true' if settings.algorithms else 'members.is_served' }} as may_have_lists,
    audiences.audience_key,
    -- A segment is the members who are alike in every way that groups them. Each group is a set of segments.
    cast(dense_rank() over (order by members.experiment_key, members.profile_key, members.activity) as integer)
        as segment_key
from with_activity as members
inner join {{ ref('bias_audit', 'int_audit__audiences') }} as audiences
    on {{ same(['experiment_key', 'profile_key'], 'members', 'audiences') }}
