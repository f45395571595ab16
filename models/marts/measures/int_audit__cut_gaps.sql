-- Each cut's excess beside that of all other slots. The two share users, so the variance is paired, as in
-- int_audit__comparisons.
{% set terms = [
    'gained_count', 'gained_b', 'gained_e', 'gained_bb', 'gained_be', 'gained_ee', 'sum_bb', 'sum_be', 'sum_eb', 'sum_ee',
] %}
{% set powers = {'gained_count': 0, 'gained_e': 1, 'gained_ee': 2, 'sum_ee': 2} %}

with

cells as (
    select * from {{ ref('bias_audit', 'int_audit__estimates') }}
    where basis = 'group'
),

slots as (select * from {{ ref('bias_audit', 'int_audit__other_slots') }}),

fixed as (
    select
        segments.segment_key,
        shares.category_key,
        shares.share
    from {{ ref('bias_audit', 'int_audit__segments') }} as segments
    inner join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as shares
        on segments.audience_key = shares.audience_key
    where segments.segment_key in (select slots.segment_key from slots)
),

-- A fixed share is owed to every user, so the terms in e alone come from the sums over them all. Its rows have
-- no taste.
by_segment as (
    select
        {% for term in terms %}
            {{ 'case when slots.taste is null then 0 else slots.%s end' % term if term in powers else 'slots.' ~ term }}
                as {{ term }},
        {% endfor %}
        slots.view_key,
        slots.cut_key,
        slots.segment_key,
        slots.category_key
    from slots

    union all
    select
        {% for term in terms %}
            {{ 'slots.' ~ term ~ ' * fixed.share' * powers[term] if term in powers else 0 }} as {{ term }},
        {% endfor %}
        slots.view_key,
        slots.cut_key,
        slots.segment_key,
        fixed.category_key
    from slots
    inner join fixed on slots.segment_key = fixed.segment_key
    where slots.category_key is null
),

sums as (
    select
        {% for term in terms %}
            sum(by_segment.{{ term }}) as {{ term }},
        {% endfor %}
        {{ group_of('by_segment') }},
        by_segment.category_key
    from by_segment
    {{ join_groups('by_segment') }}
    group by {{ group_of('by_segment') }}, by_segment.category_key
),

rest as (
    select
        own.view_key,
        own.group_attribute,
        own.user_group,
        own.category_key,
        cast(everyone.user_count + users.gained_count as bigint) as user_count,
        cast(everyone.category_user_count + coalesce(sums.gained_count, 0) as bigint) as category_user_count,
        {% for term in ['b', 'e', 'bb', 'be', 'ee'] %}
            everyone.sum_{{ term }} + coalesce(sums.gained_{{ term }}, 0) as sum_{{ term }},
        {% endfor %}
        everyone.sum_e as everyones_e,
        everyone.list_amount / everyone.user_count as slots_of_a_user
    from cells as own
    inner join cells as everyone
        on {{ same(['view_key', 'category_key'], 'own', 'everyone') }} and everyone.group_attribute = 'all'
    inner join sums as users on {{ same_group('own', 'users') }} and users.category_key is null
    left join sums on {{ same_group('own', 'sums') }} and own.category_key = sums.category_key
    where everyone.user_count + users.gained_count > 0
),

-- The sums come from subtracting floats, so one that is next to nothing is nothing.
others as (
    select
        *,
        case when sum_e > 1e-9 * everyones_e then greatest(sum_b, 0) / nullif(sum_e, 0) end as excess_quotient,
        {{ chances_of('sum_e', 'sum_ee', 'slots_of_a_user') }} as chance_count
    from rest
),

variances as (
    select
        own.view_key,
        own.group_attribute,
        own.user_group,
        own.category,
        own.category_key,
        others.user_count,
        others.category_user_count,
        others.excess_quotient - 1 as excess_disparity,
        {{ unseen_variance('own', 'others') }} as unseen_variance,
        power(own.excess_quotient, 2) * coalesce(own.excess_squares, 0)
        + (others.sum_bb - others.excess_quotient * (2 * others.sum_be - others.excess_quotient * others.sum_ee))
        / nullif(others.sum_e * others.sum_e, 0) - 2 * {{ paired_products(
            'sums', 'own.excess_quotient', 'others.excess_quotient', 'own.sum_e * others.sum_e'
        ) }} as squares,
        greatest(least(own.effective_count, others.category_user_count), 2) as effective_count
    from others
    inner join cells as own on {{ same_group('others', 'own') }} and others.category_key = own.category_key
    left join sums on {{ same_group('others', 'sums') }} and others.category_key = sums.category_key
)

select
    *,
    case
        when squares is not null
            then
                {{ t_quantile('effective_count - 1') }}
                * sqrt(greatest(squares + unseen_variance, {{ least_variance('effective_count') }}))
    end as margin
from variances
