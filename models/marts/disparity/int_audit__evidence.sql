-- Whether each group has enough users for a verdict, about how many would, and what they rule out.
-- See docs/method.md.
{% set stated = audit_settings() %}
{% set cohort = ['experiment', 'group_attribute', 'user_group'] %}
{% set group = ['algorithm'] + cohort %}
{% set not_drawn_by = ['activity'] + list_attributes() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

-- A cell's `reach` is the far end of its interval, and `undrifted_reach` is how far that lies beyond the drift.
reaches as (
    select
        cells.*,
        cells.verdict in ('amplified', 'dampened', 'introduced') as is_flagged,
        {{ is_finding('cells', 'settings') }} as is_finding,
        not {{ is_fair('cells.excess_ci_low', 'cells') }} and not {{ is_fair('cells.excess_ci_high', 'cells') }}
        and cells.excess_ci_low * cells.excess_ci_high > 0 as is_outside,
        greatest(
            case when cells.yardstick = 'at_most' then 0 else -cells.excess_ci_low end,
            case when cells.yardstick = 'at_least' then 0 else cells.excess_ci_high end
        ) as reach,
        greatest(
            1 - coalesce((1 + cells.excess_ci_low) * {{ ratio('1 - settings.tolerance', '1 + cells.fair_low') }}, 1),
            (1 + cells.excess_ci_high) * (1 + settings.tolerance) / (1 + cells.fair_high) - 1
        ) as undrifted_reach,
        experiments.is_compared
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join experiments on cells.experiment = experiments.experiment
    cross join settings
),

ruled_out as (
    select
        {{ group | join(', ') }},
        min(case when 2 * share_so_far >= whole_share - 1e-9 then size end) as ruled_out
    from (
        select
            *,
            sum(share) over (partition by {{ group | join(', ') }} order by size asc nulls last) as share_so_far,
            sum(share) over (partition by {{ group | join(', ') }}) as whole_share
        from (
            select
                {{ group | join(', ') }},
                expected_preference_ratio as share,
                case
                    when is_flagged and is_finding then 0
                    when verdict != 'too_few_users' and not is_all_clear_withheld then greatest(reach, 0)
                end as size
            from reaches
            where expected_preference_ratio > 0
        ) as sized
    ) as accumulated
    group by {{ group | join(', ') }}
),

-- What the gate rests on. `is_settled` says that the cell is known well enough, and `room` is the logarithm of how far
-- its interval may reach.
verdicts as (
    select
        cells.{{ group | join(', cells.') }},
        cells.user_count,
        {{ as_float('cells.user_count') }} as arm_size,
        cells.category_user_count,
        cells.expected_preference_ratio as share,
        cells.verdict != 'too_few_users' as is_large_enough,
        cells.is_all_clear_withheld and not cells.is_flagged as is_withheld,
        case
            when {{ is_bound('cells') }}
                then
                    cells.verdict != 'inconclusive' or {{ is_inside('cells') }}
                    or 1.9599640 * cells.excess_standard_error <= ln(1 + settings.tolerance) / 2
            else (cells.is_flagged and cells.is_outside) or cells.undrifted_reach <= 3 * settings.tolerance
        end as is_settled,
        -- Half of the categories can look fair beside one that is far out, so each main one must be seen well too.
        not {{ is_bound('cells') }} and cells.expected_preference_ratio >= 0.1 - 1e-9 as is_main,
        (cells.is_flagged and cells.is_outside) or cells.undrifted_reach < 5 * settings.tolerance as is_in_sight,
        cells.verdict = 'inconclusive' and {{ is_bound('cells') }} and {{ distance_of('cells') }} > 1e-9
            as is_bound_in_doubt,
        abs(ln(nullif(1 + cells.excess_disparity, 0))) as distance,
        ln(1 + settings.tolerance) as allowed,
        case when {{ is_bound('cells') }} then 0 else ln(1 + 3 * settings.tolerance) end as room,
        ln(1 + 5 * settings.tolerance) as main_room,
        cells.excess_standard_error as standard_error,
        cells.degrees_of_freedom
    from reaches as cells
    cross join settings
    where not cells.is_compared

    {% if stated.has_comparisons %}
        union all
        select
            cells.{{ group | join(', cells.') }},
            cells.user_count,
            -- Two arms of this size would be as precise.
            {{ ratio('2 * cells.user_count * cells.baseline_user_count', 'cells.user_count + cells.baseline_user_count') }}
                as arm_size,
            cells.category_user_count,
            cells.expected_preference_ratio as share,
            cells.measured_verdict != 'too_few_users' as is_large_enough,
            cells.could_hide_a_change and cells.verdict not in ('better', 'worse') as is_withheld,
            -- A difference at the tolerance's edge has no verdict at any size, so a narrow interval must do.
            cells.measured_verdict in ('same', 'better', 'worse') or cells.is_no_worse
            or 1.9599640 * cells.standard_error <= settings.tolerance / 2 as is_settled,
            false as is_main,
            true as is_in_sight,
            cells.measured_verdict = 'inconclusive' and {{ is_bound('cells') }} and cells.further > 1e-9
                as is_bound_in_doubt,
            greatest(cells.further, 0) as distance,
            settings.tolerance as allowed,
            0 as room,
            0 as main_room,
            cells.standard_error,
            cells.degrees_of_freedom
        from {{ ref('bias_audit', 'int_audit__comparisons') }} as cells
        inner join experiments on cells.experiment = experiments.experiment
        cross join settings
        where experiments.is_compared
    {% endif %}
),

cells as (
    select
        verdicts.*,
        -- Enough for min_group_size to meet the category, give or take chance. And enough to bring its margin to half
        -- of the room that is left, of the tolerance, or of the way by which the interval is beyond that already. The
        -- variance is itself an estimate, so it is taken two of its standard errors higher.
        {% for name, room in {'needed_count': 'room', 'main_needed_count': 'main_room'}.items() %}
            greatest(
                verdicts.user_count * power(sqrt(settings.min_group_size) + 1, 2) / verdicts.category_user_count,
                coalesce(verdicts.arm_size * power({{ ratio(
                    '2 * 1.9599640 * verdicts.standard_error',
                    'greatest(verdicts.%s - verdicts.distance, verdicts.allowed, ' % room
                    ~ 'verdicts.distance - 1.9599640 * verdicts.standard_error - verdicts.allowed)'
                ) }}, 2) * (1 + 2 * sqrt(2 / verdicts.degrees_of_freedom)), 0)
            ) as {{ name }},
        {% endfor %}
        coalesce(verdicts.is_large_enough and verdicts.is_settled, false) as has_enough_users,
        verdicts.is_main and (verdicts.is_large_enough and verdicts.is_in_sight) is not true as is_main_in_doubt
    from verdicts
    cross join settings
    where verdicts.share > 0
),

accumulated as (
    select
        *,
        sum(share) over (partition by {{ group | join(', ') }} order by needed_count) as share_so_far,
        sum(share) over (partition by {{ group | join(', ') }}) as whole_share
    from cells
),

measured as (
    select
        {{ group | join(', ') }},
        max(user_count) as user_count,
        max(arm_size) as arm_size,
        -- A floor or a ceiling that seems to be missed is not passed over, however narrow its interval.
        {% for name, condition in {'is_judged': 'not is_withheld', 'has_enough_users': 'true'}.items() %}
            2 * sum(case when has_enough_users and {{ condition }} then share else 0 end) >= sum(share) - 1e-9
            and bool_or(is_bound_in_doubt or is_main_in_doubt) is not true as {{ name }},
        {% endfor %}
        greatest(
            min(case when 2 * share_so_far >= whole_share - 1e-9 then needed_count end),
            coalesce(max(case when is_main then main_needed_count end), 0),
            coalesce(max(case
                when is_bound_in_doubt then arm_size * power(2 * 1.9599640 * standard_error / nullif(distance, 0), 2)
            end), 0)
        ) as needed_count
    from accumulated
    group by {{ group | join(', ') }}
),

-- A sample can miss a group altogether, so the groups are those of the cohort before the draw.
{% if stated.has_samples %}
    {% set labels = ['experiments.experiment'] + label_columns(stated, stated.attributes, 'users') %}
    profiles as (
        select
            {{ labels | join(', ') }},
            count(*) as user_count
        from {{ ref('bias_audit', 'int_audit__draws') }} as draws
        inner join {{ ref('bias_audit', 'int_audit__users') }} as users on draws.user_key = users.user_key
        inner join experiments on draws.experiment_key = experiments.experiment_key
        where draws.is_eligible
        group by {{ labels | join(', ') }}
    ),
{% endif %}

sizes as (
    select
        {{ cohort | join(', ') }},
        user_count as drawn_count,
        0 as eligible_count
    from {{ ref('bias_audit', 'int_audit__cohort_sizes') }}

    {% for name, experiment in stated.experiments.items() if experiment.sample %}
        {% for attributes in [[]] + groups_of(experiment) if not attributes | select('in', not_drawn_by) | list %}
            union all
            select
                experiment,
                {{ group_columns(stated, attributes, 'profiles') }},
                0 as drawn_count,
                user_count as eligible_count
            from profiles
            where experiment = {{ text_literal(name) }}
        {% endfor %}
    {% endfor %}
),

cohorts as (
    select
        {{ cohort | join(', ') }},
        sum(drawn_count) as drawn_count,
        nullif(sum(eligible_count), 0) as eligible_count,
        max(case when group_attribute = 'all' then sum(eligible_count) end) over (partition by experiment)
            as eligible_total
    from sizes
    group by {{ cohort | join(', ') }}
),

evidence as (
    select
        cohorts.*,
        everyone.algorithm,
        experiments.sample_users,
        coalesce(own.user_count, 0) as user_count,
        coalesce(own.is_judged, false) as is_judged,
        -- A handful of users say little about their own spread, so everyone's stands in.
        case when own.has_enough_users is not true then greatest(
            case when own.arm_size >= settings.min_group_size then own.needed_count else everyone.needed_count end,
            2 * coalesce(own.arm_size, 0)
        ) end as needed_count,
        -- How many of the group a sample of this size holds with a list, on average.
        case
            when
                own.arm_size >= settings.min_group_size or experiments.sample_attribute is not null
                or cohorts.eligible_count is null
                then own.arm_size
            else everyone.arm_size * {{ ratio('cohorts.eligible_count', 'cohorts.eligible_total') }}
        end as usual_count
    from cohorts
    inner join experiments on cohorts.experiment = experiments.experiment
    inner join measured as everyone on cohorts.experiment = everyone.experiment and everyone.group_attribute = 'all'
    left join measured as own on {{ same(cohort, 'cohorts', 'own') }} and everyone.algorithm = own.algorithm
    cross join settings
),

largest_samples as (
    {% if stated.has_samples %}
        select
            experiment,
            min(largest_size) as largest_size
        from ({{ sample_strata(stated) }}) as strata
        group by experiment
    {% else %}
        {{ literal_rows({'experiment': 'text', 'largest_size': 'whole'}, []) }}
    {% endif %}
),

-- No number of users gives a verdict to a group that is owed nothing.
exempt as (
    select {{ group | join(', ') }}
    from {{ ref('bias_audit', 'bias_disparity') }}
    where yardstick != 'history'
    group by {{ group | join(', ') }}
    having max(expected_preference_ratio) = 0
),

scaled as (
    select
        evidence.*,
        largest_samples.largest_size,
        ruled_out.ruled_out,
        sum(evidence.user_count) over (partition by evidence.experiment, evidence.algorithm, evidence.group_attribute)
            as attribute_user_count,
        {{ ratio('evidence.sample_users * evidence.needed_count', 'evidence.usual_count') }} as needed_size
    from evidence
    left join largest_samples on evidence.experiment = largest_samples.experiment
    left join ruled_out on {{ same(group, 'evidence', 'ruled_out') }}
    left join exempt on {{ same(group, 'evidence', 'exempt') }}
    where exempt.experiment is null
)

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    cast(user_count as bigint) as user_count,
    is_judged,
    {{ rounded_up('needed_count') }} as needed_user_count,
    cast(case when sample_users is null then drawn_count else eligible_count end as bigint) as cohort_user_count,
    case when needed_size <= largest_size then least({{ rounded_up('needed_size') }}, largest_size) end
        as needed_sample_users,
    ruled_out
from scaled
-- Lists that were trained are on no surface.
where attribute_user_count > 0
