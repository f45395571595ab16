{% set random_names = audit_settings().algorithms.items()
    | selectattr('1.type', '==', 'random') | map('first') | list %}
{% set figures = ['user_count', 'expected_preference_ratio', 'output_preference_ratio', 'yardstick'] %}
{% set is_by_group %}
    causes.is_group_treated_differently and causes.own_effect / nullif(causes.share_change, 0) > 0.3334
{% endset %}

with

members as (select * from {{ ref('bias_audit', 'int_audit__story_members') }}),

-- Causes can take half as long as the audit, and the summary of a call that found nothing need not wait for them.
causes as (
    {% if is_empty('int_audit__story_members', "state = 'open' and found_as != 'hidden_split'")
        or is_empty('bias_disparity', "yardstick = 'history'") %}
        {{ literal_rows({
            'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text', 'user_group': 'text',
            'category': 'text', 'share_change': 'number', 'everyone_part': 'number', 'taste_mix_part': 'number',
            'group_part': 'number', 'own_effect': 'number', 'is_group_treated_differently': 'flag',
        }, []) }}
    {% else %}
        select * from {{ ref('bias_audit', 'disparity_causes') }}
    {% endif %}
),

cells as (
    select
        *,
        max(case when group_attribute = 'all' then excess_disparity end)
            over (partition by experiment, algorithm, category) as excess_of_all
    from {{ ref('bias_audit', 'bias_disparity') }}
),

totals as (
    select
        members.story_id,
        count(findings.story_id) as finding_count,
        {{ count_if('members.is_new') }} as new_count,
        bool_or(members.is_breach) as is_breach,
        bool_or(members.category = subjects.category and {{ is_by_group }}) as is_by_group,
        -- What is unconfirmed keeps a problem open only while it leans the problem's way, in its category.
        min(case
            when
                members.state = 'unconfirmed' and not members.is_subject and not members.is_breach and (
                    members.category != subjects.category
                    or (findings.excess_disparity > 0) != (subjects.direction = 'up')
                ) then 4
            else {{ state_order('members.state') }}
        end) as state_order
    from members
    inner join members as subjects on members.story_id = subjects.story_id and subjects.is_subject
    left join {{ ref('bias_audit', 'findings') }} as findings on {{ same_mart_cell('members', 'findings') }}
    left join causes on {{ same_mart_cell('members', 'causes') }}
    group by members.story_id
),

subjects as (
    select
        members.*,
        {% for name in figures %}
            coalesce(cells.{{ name }}, splits.{{ name }}) as {{ name }},
        {% endfor %}
        coalesce(cells.verdict, case when splits.user_count > 0 then 'inconclusive' end) as verdict,
        coalesce(cohorts.is_of_lists, splits.is_of_lists, false) as is_of_lists,
        cells.caveats,
        case when members.direction = 'up' then 1 else -1 end as side
    from members
    left join cells on {{ same_mart_cell('members', 'cells') }}
    left join {{ ref('bias_audit', 'int_audit__slices') }} as splits on {{ same_mart_cell('members', 'splits') }}
    left join {{ ref('bias_audit', 'int_audit__cohort_sizes') }} as cohorts
        on {{ same(['experiment', 'group_attribute', 'user_group'], 'members', 'cohorts') }}
    where members.is_subject
),

-- Groups that do not move as everyone does: those with a verdict whose interval is not on that side of 0, and
-- those whose interval stops short of half of everyone's excess.
unmoved as (
    select
        subjects.story_id,
        bool_or(abs(causes.taste_mix_part) > abs(causes.own_effect)) as is_by_taste
    from subjects
    inner join cells on {{ same(['experiment', 'algorithm', 'category'], 'subjects', 'cells') }}
    inner join causes on {{ same_mart_cell('cells', 'causes') }}
    where
        cells.group_attribute != 'all' and cells.verdict != 'too_few_users'
        and {{ towards('subjects.direction', 'cells', 'near') | replace('.ci_', '.excess_ci_') }} <= 0
        and (
            cells.verdict != 'inconclusive'
            or {{ towards('subjects.direction', 'cells', 'far') | replace('.ci_', '.excess_ci_') }}
            < subjects.side * cells.excess_of_all / 2
        )
    group by subjects.story_id
),

closed as (
    {{ closed_experiments() }}
),

described as (
    select
        subjects.*,
        totals.finding_count,
        totals.new_count,
        totals.is_breach as has_breach,
        subjects.is_accepted and not totals.is_breach as is_all_accepted,
        totals.state_order,
        days.first_day,
        days.last_day,
        days.excess_within,
        days.excess_outside,
        days.steady_since,
        case
            when totals.state_order != 1 or subjects.yardstick != 'history' then null
            -- The parts of such a move describe what could be chosen or shown, and not the system.
            when {{ matches('subjects.caveats', '.*(new_items|unavailable_shown).*') }} then null
            -- Only the named groups have causes, and a hidden split goes by those that hold it.
            when subjects.found_as = 'hidden_split' then case when totals.is_by_group then 'group' end
            -- Causes rest on a sample of all the days, which must show the move itself.
            when subjects.side * causes.share_change <= 0 then null
            when coalesce(
                (causes.everyone_part + causes.taste_mix_part + causes.group_part) / nullif(causes.share_change, 0), 0
            ) < 0.5 then null
            when {{ is_by_group }} then 'group'
            when
                subjects.side * causes.own_effect
                > greatest(subjects.side * causes.everyone_part, subjects.side * causes.taste_mix_part) then 'unclear'
            when subjects.side * (causes.taste_mix_part - causes.everyone_part) > 0 or unmoved.is_by_taste
                then 'taste_mix'
            when unmoved.story_id is not null or subjects.group_attribute != 'all' then 'unclear'
            else 'everyone'
        end as cause,
        -- What a problem moves while it lasts. Rounded, so that figures that are equal on paper tie on every engine.
        floor(0.5 + 1e6 * sizes.user_count * coalesce(subjects.slot_share, 0) * coalesce(
            case when days.last_day is null and not subjects.is_worse_than_baseline then abs(days.excess_within) end
            * subjects.expected_preference_ratio,
            abs(subjects.share_change), 0
        )) as rounded_impact,
        {{ headline_of(
            'subjects', audit_settings(), 'subjects.is_of_lists', 'closed.experiment is not null'
        ) }} as headline
    from subjects
    inner join totals on subjects.story_id = totals.story_id
    inner join {{ ref('bias_audit', 'int_audit__story_days') }} as days on subjects.story_id = days.story_id
    left join causes on {{ same_mart_cell('subjects', 'causes') }}
    left join closed on subjects.experiment = closed.experiment
    left join unmoved on subjects.story_id = unmoved.story_id
    left join cells as sizes
        on {{ same(['experiment', 'algorithm', 'category'], 'subjects', 'sizes') }} and sizes.group_attribute = 'all'
)

select
    described.story_id,
    cast(row_number() over (
        order by
            case
                when described.state_order != 1
                    then case when described.has_breach then 4 else 4 + described.state_order end
                when described.is_all_accepted then 4
                when described.is_accepted or (experiments.is_compared and not described.is_worse_than_baseline) then 3
                -- That random lists miss everyone's taste is no news.
                {% for name in random_names %}
                    when described.algorithm = {{ text_literal(name) }} then 2
                {% endfor %}
                else 1
            end asc,
            coalesce(described.rounded_impact, 0) desc, described.story_id asc
    ) as integer) as rank,
    described.headline,
    described.finding_count,
    cast(coalesce(described.user_count, 0) as bigint) as user_count,
    described.{{ (of_a_group() + ['category', 'direction']) | join(', described.') }},
    case described.state_order when 1 then 'open' when 2 then 'pending' when 3 then 'unconfirmed' else 'resolved' end
        as state,
    described.cause,
    {{ ratio('coalesce(described.rounded_impact, 0)', 1000000) }} as impact,
    described.new_count,
    described.has_breach as is_breach,
    described.is_all_accepted as is_accepted,
    described.first_day,
    described.last_day,
    described.excess_within,
    described.excess_outside,
    described.steady_since,
    described.found_as,
    described.is_worse_than_baseline,
    described.accepted_reason,
    described.accepted_until,
    described.accepted_excess,
    described.is_accepted as is_subject_accepted,
    described.is_of_lists
from described
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on described.experiment = experiments.experiment
