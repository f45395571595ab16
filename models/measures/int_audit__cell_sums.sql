-- Sums over the users of every group and category, on three bases: the `group` itself; the `rest`,
-- who are all other users; and the group with `equal` users, to see whether a few decide a verdict.
{% set user_sums = {
    'user_count': '1', 'slot_count': 'slot_count', 'list_count': 'list_count', 'list_amount': 'list_amount',
    'n': 'n', 'm': 'm', 'sum_nn': 'n * n', 'sum_nm': 'n * m', 'sum_mm': 'm * m',
} %}
{% set category_sums = {
    'met_count': '1', 'chose_count': 'sign(a)', 'shown_count': 'sign(b)', 'met_m': 'm', 'met_mm': 'm * m',
    'a': 'a', 'b': 'b', 'e': 'e', 'sum_bb': 'b * b', 'sum_be': 'b * e', 'sum_ee': 'e * e',
    'sum_aa': 'a * a', 'sum_ab': 'a * b', 'sum_an': 'a * n', 'sum_am': 'a * m', 'sum_bn': 'b * n', 'sum_bm': 'b * m',
    'sum_disparity': 'bias_disparity',
} %}

with

list_users as (
    select * from {{ ref('bias_audit', 'int_audit__list_users') }}
    where is_first_fold
),

-- Counting each user once can differ only where slots are spread unevenly.
bases as (
    select
        system_key,
        false as is_equal
    from {{ ref('bias_audit', 'int_audit__systems') }}
    union all
    select
        system_key,
        true as is_equal
    from list_users
    group by system_key
    having avg(user_shown_total * user_shown_total) > 1.05 * power(avg(user_shown_total), 2)
),

users as (
    select
        bases.*,
        list_users.segment_key,
        list_users.user_slot_count as slot_count,
        list_users.user_list_count as list_count,
        list_users.user_chosen_total as n,
        case when bases.is_equal then 1 else list_users.user_shown_total end as m,
        list_users.user_list_amount / case when bases.is_equal then list_users.user_shown_total else 1 end
            as list_amount
    from list_users
    inner join bases on list_users.system_key = bases.system_key
),

counts as (
    select
        bases.*,
        counts.segment_key,
        counts.category_key,
        counts.a,
        counts.n,
        {% for name in ['b', 'm', 'e'] %}
            counts.{{ name }} / case when bases.is_equal then counts.m else 1 end as {{ name }},
        {% endfor %}
        counts.bias_disparity
    from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
    inner join bases on counts.system_key = bases.system_key
),

-- Each is summed by segment first, so that a user's row is read once however many groups they are in.
{% for name, rows, sums, keys in [
    ('totals', 'users', user_sums, 'is_equal'), ('met_cells', 'counts', category_sums, 'is_equal, category_key'),
] %}
    {{ name }} as (
        select
            {% for column in sums %}
                {{ as_float('sum(segments.' ~ column ~ ')') }} as {{ column }},
            {% endfor %}
            {{ group_key() }}, {{ keys }}
        from (
            select
                {% for column, term in sums.items() %}
                    sum({{ term }}) as {{ column }},
                {% endfor %}
                system_key, segment_key, {{ keys }}
            from {{ rows }}
            group by system_key, segment_key, {{ keys }}
        ) as segments
        {{ join_groups('segments') }}
        group by {{ group_key() }}, {{ keys }}
    ),
{% endfor %}

categories as (
    select distinct
        experiment,
        category,
        category_key
    from {{ ref('bias_audit', 'int_audit__catalog') }}
),

-- A category that nobody in the group met still has its row.
cells as (
    select
        totals.*,
        {% for name in category_sums %}
            coalesce(met_cells.{{ name }}, 0) as {{ name }},
        {% endfor %}
        categories.category,
        categories.category_key
    from totals
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on totals.system_key = systems.system_key
    inner join categories on systems.experiment = categories.experiment
    left join met_cells
        on
            {{ same_group('totals', 'met_cells') }} and totals.is_equal = met_cells.is_equal
            and categories.category_key = met_cells.category_key
)

select
    case when is_equal then 'equal' else 'group' end as basis,
    {{ (user_sums | list + category_sums | list) | join(', ') }},
    system_key, group_attribute, user_group, category, category_key
from cells

union all

select
    'rest' as basis,
    {% for name in user_sums | list + category_sums | list %}
        everyone.{{ name }} - cells.{{ name }} as {{ name }},
    {% endfor %}
    cells.system_key, cells.group_attribute, cells.user_group, cells.category, cells.category_key
from cells
inner join cells as everyone on {{ same(['system_key', 'category_key', 'is_equal'], 'cells', 'everyone') }}
where everyone.group_attribute = 'all' and everyone.user_count > cells.user_count and not cells.is_equal
