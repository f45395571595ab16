{% set random_names = audit_settings().algorithms.items()
    | selectattr('1.type', '==', 'random') | map('first') | list %}
{% set by_name = bytewise('group_attribute') ~ ', ' ~ bytewise('user_group') ~ ', ' ~ bytewise('category') %}

with

-- Causes can take half as long as the audit, and the summary of a call that found nothing need not wait for them.
causes as (
    {% if is_empty('findings', "yardstick = 'history'") %}
        {{ literal_rows({
            'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text', 'user_group': 'text',
            'category': 'text', 'everyone_part': 'number', 'taste_mix_part': 'number', 'group_part': 'number',
            'own_effect': 'number', 'is_group_treated_differently': 'flag', 'group_part_ci_low': 'number',
            'group_part_ci_high': 'number',
        }, []) }}
    {% else %}
        select * from {{ ref('bias_audit', 'disparity_causes') }}
    {% endif %}
),

placed as (
    select
        findings.*,
        members.{{ ['direction', 'state', 'rounded_impact', 'is_leading_move'] | join(', members.') }}
    from {{ ref('bias_audit', 'findings') }} as findings
    inner join {{ ref('bias_audit', 'int_audit__story_members') }} as members
        on {{ same_mart_cell('findings', 'members') }}
),

members as (
    select
        members.*,
        members.output_preference_ratio - members.expected_preference_ratio as share_change,
        causes.everyone_part,
        causes.taste_mix_part,
        causes.own_effect,
        causes.everyone_part + causes.taste_mix_part + causes.group_part as sampled_change,
        causes.is_group_treated_differently,
        causes.group_part_ci_low * causes.group_part_ci_high > 0 as is_unlike_the_rest,
        -- A group leads only if it fares clearly worse than everyone, and (unknown) only then or alone.
        members.rounded_impact * case
            when members.group_attribute = 'all' then 10
            when
                abs(members.output_preference_ratio - members.expected_preference_ratio)
                > {{ audit_constants().clearly_more }} * 1.0001 * abs(causes.everyone_part) then 14
            when members.user_group like '%(unknown)%' then 1
            else 9
        end as prominence
    from placed as members
    left join causes on {{ same_mart_cell('members', 'causes') }}
),

leads as (
    select
        *,
        row_number() over (partition by story_id order by is_leading_move desc, prominence desc, {{ by_name }})
            as lead_place
    from members
),

-- The same users appear under each attribute, so a story reaches as many as its widest attribute. Groups of lists
-- share users, so of those only the largest counts.
by_attribute as (
    select
        by_group.story_id,
        case when bool_or(cohorts.is_of_lists) then max(by_group.user_count) else sum(by_group.user_count) end
            as user_count,
        sum(by_group.rounded_impact) as rounded_impact
    from (
        select
            story_id,
            experiment,
            group_attribute,
            user_group,
            max(user_count) as user_count,
            max(rounded_impact) as rounded_impact
        from members
        group by story_id, experiment, group_attribute, user_group
    ) as by_group
    left join {{ ref('bias_audit', 'int_audit__cohort_sizes') }} as cohorts
        on {{ same(['experiment', 'group_attribute', 'user_group'], 'by_group', 'cohorts') }}
    group by by_group.story_id, by_group.group_attribute
),

reach as (
    select
        story_id,
        cast(coalesce(max(user_count), 0) as bigint) as user_count,
        max(rounded_impact) as rounded_impact
    from by_attribute
    group by story_id
),

totals as (
    select
        story_id,
        count(*) as finding_count,
        {{ count_if("status in ('new', 'worsened')") }} as new_count,
        bool_or(is_breach) as is_breach,
        bool_and(is_accepted) as is_accepted,
        {% for part in ['everyone_part', 'taste_mix_part', 'own_effect'] %}
            sum(case
                when is_leading_move and group_attribute != 'all' then user_count * {{ part }} * sign(share_change)
            end) as {{ part }},
        {% endfor %}
        bool_or(is_leading_move and is_group_treated_differently and own_effect / nullif(share_change, 0) > 0.3334)
            as is_by_group,
        bool_or(is_leading_move and is_unlike_the_rest and own_effect / nullif(share_change, 0) > 0.5)
            as is_mostly_own
    from members
    group by story_id
),

cells as (
    select
        *,
        max(case when group_attribute = 'all' then excess_disparity end)
            over (partition by experiment, algorithm, category) as excess_of_all
    from {{ ref('bias_audit', 'bias_disparity') }}
),

-- Groups that do not move as the story says: those with a verdict whose interval is not on that side of 0, and
-- those whose interval stops short of half of everyone's excess.
unmoved as (
    select
        leads.story_id,
        bool_or(abs(causes.taste_mix_part) > abs(causes.own_effect)) as is_by_taste
    from leads
    inner join cells on {{ same(['experiment', 'algorithm', 'category'], 'leads', 'cells') }}
    inner join causes on {{ same_mart_cell('cells', 'causes') }}
    where
        leads.lead_place = 1 and cells.group_attribute != 'all' and cells.verdict != 'too_few_users'
        and case
            when leads.direction = 'up'
                then
                    cells.excess_ci_low <= 0
                    and (cells.verdict != 'inconclusive' or cells.excess_ci_high < cells.excess_of_all / 2)
            else
                cells.excess_ci_high >= 0
                and (cells.verdict != 'inconclusive' or cells.excess_ci_low > cells.excess_of_all / 2)
        end
    group by leads.story_id
),

described as (
    select
        leads.story_id,
        case
            when leads.state != 'open' or leads.yardstick != 'history' then null
            -- The parts of such a move describe what could be chosen or shown, and not the system.
            when {{ matches('leads.caveats', '.*(new_items|unavailable_shown).*') }} then null
            -- Causes rest on a sample, which must show the move itself.
            when coalesce(leads.sampled_change / nullif(leads.share_change, 0), 0) < 0.5 then null
            when totals.is_by_group then 'group'
            when totals.own_effect > greatest(totals.everyone_part, totals.taste_mix_part) then 'unclear'
            when totals.taste_mix_part > totals.everyone_part or unmoved.is_by_taste then 'taste_mix'
            when unmoved.story_id is not null or totals.is_mostly_own then 'unclear'
            else 'everyone'
        end as cause,
        totals.finding_count,
        totals.new_count,
        totals.is_breach,
        totals.is_accepted,
        reach.user_count,
        reach.rounded_impact,
        -- That random lists miss everyone's taste is no news.
        case
            when leads.state != 'open' then case when totals.is_breach then 3 else 4 end
            when totals.is_accepted then 3
            {% for name in random_names %}
                when leads.algorithm = {{ text_literal(name) }} then 2
            {% endfor %}
            else 1
        end as urgency
    from leads
    inner join totals on leads.story_id = totals.story_id
    inner join reach on leads.story_id = reach.story_id
    left join unmoved on leads.story_id = unmoved.story_id
    where leads.lead_place = 1
),

-- A story is told by its lead, or else by the group that is treated differently.
subjects as (
    select
        leads.*,
        row_number() over (
            partition by leads.story_id
            order by
                case
                    when described.cause is distinct from 'group' then leads.lead_place
                    when leads.is_group_treated_differently is not true then null
                    when leads.own_effect * leads.share_change <= 0 then null
                    when leads.lead_place = 1 then 0
                    else 1
                end asc nulls last,
                leads.rounded_impact desc, leads.lead_place asc
        ) as subject_place
    from leads
    inner join described on leads.story_id = described.story_id
    where leads.is_leading_move
)

select
    described.story_id,
    cast(row_number() over (
        order by described.urgency asc, described.rounded_impact desc, described.story_id asc
    ) as integer) as rank,
    subjects.headline,
    described.finding_count,
    described.user_count,
    subjects.{{ (of_a_group() + ['category', 'direction', 'state']) | join(', subjects.') }},
    described.cause,
    {{ ratio('described.rounded_impact', 1000000) }} as impact,
    described.new_count,
    described.is_breach,
    described.is_accepted
from described
inner join subjects on described.story_id = subjects.story_id and subjects.subject_place = 1
