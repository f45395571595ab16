-- Sums over each group's users in each band of a / n: 0 for those who never chose the category, then
-- tenths of the algorithm's other users, ties together.
{% set terms = ['m', 'mm', 'x', 'xx', 'xm', 'mt', 'mtt', 'bt', 'noise', 'lone_mt'] %}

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
    where taste > 0
    group by view_key, category_key, taste
),

bands as (
    select
        {% for name in terms %}
            sum(by_taste.{{ name }}) as {{ name }},
        {% endfor %}
        {{ group_of('by_taste') }},
        by_taste.category_key,
        coalesce(tenths.band, 0) as band
    from by_taste
    left join tenths on {{ same(['view_key', 'category_key', 'taste'], 'by_taste', 'tenths') }}
    {{ join_groups('by_taste') }}
    group by {{ group_of('by_taste') }}, by_taste.category_key, coalesce(tenths.band, 0)
)

select * from bands
where band > 0

-- Users who met the category on neither side have no row, so band 0 is the group less the others.
union all
select
    cells.sum_m - coalesce(sum(case when bands.band > 0 then bands.m end), 0) as m,
    cells.sum_mm - coalesce(sum(case when bands.band > 0 then bands.mm end), 0) as mm,
    {% for name in terms if name not in ['m', 'mm'] %}
        coalesce(sum(case when bands.band = 0 then bands.{{ name }} end), 0) as {{ name }},
    {% endfor %}
    cells.view_key,
    cells.group_attribute,
    cells.user_group,
    cells.category_key,
    0 as band
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
left join bands on {{ same_group('cells', 'bands') }} and cells.category_key = bands.category_key
where cells.basis = 'group' and cells.user_count > cells.chose_count
group by cells.view_key, cells.group_attribute, cells.user_group, cells.category_key, cells.sum_m, cells.sum_mm
