-- Whether each group has enough users for a verdict, and about how many would. See docs/samples.md.
{% set stated = audit_settings() %}
{% set cohort = ['experiment', 'group_attribute', 'user_group'] %}
{% set group = ['algorithm'] + cohort %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

cells as (
    select
        cells.{{ group | join(', cells.') }},
        cells.user_count,
        cells.expected_preference_ratio as share,
        cells.verdict not in ('too_few_users', 'inconclusive') as is_conclusive,
        cells.is_all_clear_withheld,
        -- Enough for min_group_size to meet the category, give or take chance. And enough to bring its margin to
        -- half the tolerance, or to half of the way by which the interval is beyond that already. The variance is
        -- itself an estimate, so it is taken two of its standard errors higher.
        cells.user_count * greatest(
            power(sqrt(settings.min_group_size) + 1, 2) / cells.category_user_count,
            coalesce(power({{ ratio('2 * 1.9599640 * cells.excess_standard_error', 'greatest(
                ln(1 + settings.tolerance),
                abs(ln(nullif(1 + cells.excess_disparity, 0))) - 1.9599640 * cells.excess_standard_error
                - ln(1 + settings.tolerance)
            )') }}, 2) * (1 + 2 * sqrt(2 / cells.degrees_of_freedom)), 0)
        ) as needed_count
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    cross join settings
    where cells.expected_preference_ratio > 0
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
        2 * sum(case when is_conclusive then share else 0 end) >= sum(share) - 1e-9 as is_judged,
        2 * sum(case when is_all_clear_withheld then share else 0 end) > sum(share) as is_withheld,
        min(case when 2 * share_so_far >= whole_share - 1e-9 then needed_count end) as needed_count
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
        inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
            on draws.experiment_key = experiments.experiment_key
        where draws.is_eligible
        group by {{ labels | join(', ') }}
    ),
{% endif %}

sizes as (
    select
        {{ cohort | join(', ') }},
        user_count as drawn_count,
        0 as eligible_count
    from {{ ref('bias_audit', 'cohorts') }}

    {% for name, experiment in stated.experiments.items() if experiment.sample %}
        {% for attributes in [[]] + experiment.groups if 'activity' not in attributes %}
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
        -- A handful of users say little about their own spread, so everyone's stands in. A group that has what
        -- the formula asks for and is still not judged lies near the tolerance, and needs more. No number of users
        -- lifts a caveat.
        case when not (coalesce(own.is_judged, false) or coalesce(own.is_withheld, everyone.is_withheld)) then greatest(
            case when own.user_count >= settings.min_group_size then own.needed_count else everyone.needed_count end,
            2 * coalesce(own.user_count, 0)
        ) end as needed_count,
        -- How many of the group a sample of this size holds with a list, on average.
        case
            when
                own.user_count >= settings.min_group_size or experiments.sample_attribute is not null
                or cohorts.eligible_count is null
                then own.user_count
            else everyone.user_count * {{ ratio('cohorts.eligible_count', 'cohorts.eligible_total') }}
        end as usual_count
    from cohorts
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cohorts.experiment = experiments.experiment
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

scaled as (
    select
        evidence.*,
        largest_samples.largest_size,
        {{ ratio('evidence.sample_users * evidence.needed_count', 'evidence.usual_count') }} as needed_size
    from evidence
    left join largest_samples on evidence.experiment = largest_samples.experiment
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
        as needed_sample_users
from scaled
