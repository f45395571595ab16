-- Round 0 is the real history. Each later round adds what users accepted from that round's lists.
{% set group = ['experiment', 'group_attribute', 'user_group'] %}
{% set step = ['experiment', 'algorithm', 'repeat_number', 'round'] %}
{% set so_far = '(partition by steps.experiment, steps.algorithm, steps.repeat_number, starts.group_attribute,'
    ~ ' starts.user_group, starts.category order by steps.round)' %}

with

steps as (
    {{ feedback_steps() }}
),

history_totals as (
    select
        user_groups.{{ group | join(', user_groups.') }},
        sum(members.n) as n
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    {{ join_groups('members', has_cuts=false) }}
    where user_groups.experiment in (select steps.experiment from steps)
    group by user_groups.{{ group | join(', user_groups.') }}
),

starts as (
    select
        ratios.*,
        history_totals.n
    from {{ ref('bias_audit', 'input_preference_ratios') }} as ratios
    inner join history_totals on {{ same(group, 'ratios', 'history_totals') }}
),

slots as (
    select
        simulated.*,
        user_groups.group_attribute,
        user_groups.user_group
    from {{ ref('bias_audit', 'int_audit__simulated') }} as simulated
    {{ join_groups('simulated', has_cuts=false) }}
),

totals as (
    select
        {{ step | join(', ') }}, group_attribute, user_group,
        sum(list_count) as list_count,
        sum(accepted) as n,
        sum(shown) as m
    from slots
    group by {{ step | join(', ') }}, group_attribute, user_group
),

counts as (
    select
        slots.{{ step | join(', slots.') }}, slots.group_attribute, slots.user_group,
        weights.category,
        sum(slots.accepted * weights.weight) as a,
        sum(slots.shown * weights.weight) as b
    from slots
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], 'slots', 'weights') }}
    group by slots.{{ step | join(', slots.') }}, slots.group_attribute, slots.user_group, weights.category
),

histories as (
    select
        steps.*,
        starts.group_attribute,
        starts.user_group,
        starts.category,
        starts.user_count,
        starts.preference_ratio as first_ratio,
        starts.preference_ratio * starts.n + sum(coalesce(counts.a, 0)) over {{ so_far }} as a,
        starts.n + sum(coalesce(totals.n, 0)) over {{ so_far }} as n,
        {{ ratio('coalesce(counts.b, 0)', 'totals.m') }} as output_ratio,
        case when steps.round > 0 then starts.user_count - coalesce(totals.list_count, 0) else 0 end as stopped_count
    from steps
    inner join starts on steps.experiment = starts.experiment
    left join totals on {{ same(step, 'steps', 'totals') }} and {{ same(group, 'starts', 'totals') }}
    left join counts on {{ same(step, 'steps', 'counts') }} and {{ same(group + ['category'], 'starts', 'counts') }}
),

repeats as (
    select
        own.*,
        {{ ratio('own.a', 'own.n') }} as history_ratio,
        {{ ratio('own.a', 'own.n * own.first_ratio') }} - 1 as drift,
        case
            when everyone.user_count > own.user_count
                then {{ ratio('own.a', 'own.n') }} - {{ ratio('everyone.a - own.a', 'everyone.n - own.n') }}
        end as gap
    from histories as own
    inner join histories as everyone on {{ same(step + ['category'], 'own', 'everyone') }}
    where everyone.group_attribute = 'all'
)

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    cast(round as integer) as round,
    user_count,
    avg(history_ratio) as history_preference_ratio,
    avg(output_ratio) as output_preference_ratio,
    avg(drift) as drift,
    min(drift) as drift_low,
    max(drift) as drift_high,
    max(case when algorithm = 'organic' then avg(drift) end)
        over (partition by {{ group | join(', ') }}, category, round) as control_drift,
    avg(gap) as gap,
    avg({{ as_float('stopped_count') }}) as stopped_user_count
from repeats
group by experiment, algorithm, group_attribute, user_group, category, round, user_count
