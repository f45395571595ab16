-- Sums over each group's sampled users in each band of a / n: 0 for those who never chose the category,
-- then tenths of the algorithm's other users, ties together.
{% set own_terms = ['user_count', 'm', 'mm', 'x', 'xx', 'xm', 'mt', 'mtt', 'bt', 'noise', 'lone_mt'] %}
{% set shared_terms = {'held_m': 'm', 'shared_xx': 'xx', 'shared_xm': '2 * xm', 'shared_mm': 'mm'} %}
{% set terms = own_terms + shared_terms | list %}

with

by_taste as (select * from {{ ref('bias_audit', 'int_audit__tastes') }}),

tenths as (
    select
        view_key,
        category_key,
        taste,
        1 + floor({{ ratio(
            '10 * (sum(sum(user_count)) over (partition by view_key, category_key order by taste) - sum(user_count))',
            'sum(sum(user_count)) over (partition by view_key, category_key)'
        ) }}) as band
    from by_taste
    where taste > 0 and cut_key = 0
    group by view_key, category_key, taste
),

-- A group of users holds all their slots, so its products with their whole lists are its own squares.
with_wholes as (
    select
        {{ own_terms | join(', ') }},
        {% for name, own in shared_terms.items() %}
            case when cut_key = 0 then {{ own }} else 0 end as {{ name }},
        {% endfor %}
        view_key, cut_key, segment_key, category_key, taste
    from by_taste

    union all
    select
        {% for name in own_terms %}
            0 as {{ name }},
        {% endfor %}
        {{ shared_terms | join(', ') }},
        view_key, cut_key, segment_key, category_key, taste
    from {{ ref('bias_audit', 'int_audit__other_slots') }}
    where is_sampled
),

bands as (
    select
        {% for name in terms %}
            sum(with_wholes.{{ name }}) as {{ name }},
        {% endfor %}
        {{ group_of('with_wholes') }},
        with_wholes.category_key,
        coalesce(tenths.band, 0) as band
    from with_wholes
    left join tenths on {{ same(['view_key', 'category_key', 'taste'], 'with_wholes', 'tenths') }}
    {{ join_groups('with_wholes') }}
    group by {{ group_of('with_wholes') }}, with_wholes.category_key, coalesce(tenths.band, 0)
)

select * from bands
where band > 0

-- Users who met the category on neither side have no row, so band 0 is the group less the others. Its
-- user_count is only those who were shown it.
{% set totals = {
    'm': 'sampled.sum_m', 'mm': 'sampled.sum_mm',
    'held_m': 'coalesce(cuts.held_m, sampled.sum_m)', 'shared_mm': 'coalesce(cuts.shared_mm, sampled.sum_mm)',
} %}
union all
select
    {% for name in terms %}
        {% if name in totals %}
            max({{ totals[name] }}) - coalesce(sum(case when bands.band > 0 then bands.{{ name }} end), 0)
                as {{ name }},
        {% else %}
            coalesce(sum(case when bands.band = 0 then bands.{{ name }} end), 0) as {{ name }},
        {% endif %}
    {% endfor %}
    cells.view_key,
    cells.group_attribute,
    cells.user_group,
    cells.category_key,
    0 as band
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
inner join {{ ref('bias_audit', 'int_audit__sampled_groups') }} as sampled on {{ same_group('cells', 'sampled') }}
left join bands on {{ same_group('cells', 'bands') }} and cells.category_key = bands.category_key
left join bands as cuts on {{ same_group('cells', 'cuts') }} and cuts.category_key is null
where cells.basis = 'group' and cells.yardstick = 'history'
group by cells.view_key, cells.group_attribute, cells.user_group, cells.category_key
having max(sampled.user_count) > coalesce(sum(case when bands.band > 0 then bands.user_count end), 0)
