-- The sums of every group and category, and of the rest: everyone who is not in that group.
{% set total_sums = ['user_count', 'list_count', 'n', 'm', 'sum_nn', 'sum_mn', 'sum_mm'] %}
{% set cell_sums = [
    'met_count', 'met_m', 'met_mm', 'chose_count', 'shown_count', 'disparity_sum', 'a', 'b', 'e',
    'sum_aa', 'sum_ab', 'sum_am', 'sum_an', 'sum_bb', 'sum_bm', 'sum_bn', 'sum_eb', 'sum_ee', 'sum_em',
] %}

with

met_cells as (
    select
        {% for name in cell_sums %}
            sum(sums.{{ name }}) as {{ name }},
        {% endfor %}
        sums.system_key,
        user_groups.group_attribute,
        user_groups.user_group,
        sums.category_key
    from {{ ref('bias_audit', 'int_audit__segment_sums') }} as sums
    inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
        on sums.system_key = user_groups.system_key and sums.segment_key = user_groups.segment_key
    group by sums.system_key, user_groups.group_attribute, user_groups.user_group, sums.category_key
),

-- A category that nobody in the group met still has its row.
cells as (
    select
        {% for name in total_sums %}
            {{ as_float('totals.' ~ name) }} as {{ name }},
        {% endfor %}
        {% for name in cell_sums %}
            {{ as_float('coalesce(met_cells.' ~ name ~ ', 0)') }} as {{ name }},
        {% endfor %}
        totals.system_key,
        totals.group_attribute,
        totals.user_group,
        categories.category
    from {{ ref('bias_audit', 'int_audit__group_totals') }} as totals
    inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
        on totals.experiment = categories.experiment
    left join met_cells
        on
            totals.system_key = met_cells.system_key
            and totals.group_attribute = met_cells.group_attribute
            and totals.user_group = met_cells.user_group
            and categories.category_key = met_cells.category_key
)

select
    *,
    false as is_rest
from cells

union all

select
    {% for name in total_sums + cell_sums %}
        everyone.{{ name }} - cells.{{ name }} as {{ name }},
    {% endfor %}
    cells.system_key,
    cells.group_attribute,
    cells.user_group,
    cells.category,
    true as is_rest
from cells
inner join cells as everyone
    on cells.system_key = everyone.system_key and cells.category = everyone.category
where everyone.group_attribute = 'all' and everyone.user_count > cells.user_count
