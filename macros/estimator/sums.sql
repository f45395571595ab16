{# Sums over the users of each cell: a view, a group and a category. sum_be is the sum of each user's b * e, and so on.
   They are taken by segment first, so that a user's row is read once however many groups they are in. #}

{# Over all N users of a group. #}
{% macro group_totals_of(view_users, groups) -%}
select
    {{ group_of('segments') }},
    {{ sums_of(group_total_names(), 'segments') }},
    bool_or(user_groups.is_cut) as is_cut
from (
    select
        view_key,
        cut_key,
        segment_key,
        count(*) as user_count,
        sum(slot_count) as slot_count,
        sum(list_count) as list_count,
        sum(list_amount) as list_amount,
        sum(n) as sum_n,
        sum(m) as sum_m,
        sum(n * n) as sum_nn,
        sum(n * m) as sum_nm,
        sum(m * m) as sum_mm
    from {{ view_users }}
    group by view_key, cut_key, segment_key
) as segments
{{ join_groups('segments', groups=groups) }}
group by {{ group_of('segments') }}
{%- endmacro %}


{# Over the users who met the category: who chose it, or were shown it. #}
{% macro category_sums_of(user_counts, groups) -%}
select
    {{ group_of('segments') }},
    segments.category_key,
    {{ sums_of(category_sum_names(), 'segments') }}
from (
    select
        view_key,
        cut_key,
        segment_key,
        category_key,
        -- The excess is sum_b / sum_e - 1, and its variance needs the three products.
        sum(b) as sum_b,
        sum(e) as sum_e,
        sum(b * b) as sum_bb,
        sum(b * e) as sum_be,
        sum(e * e) as sum_ee,
        -- Kish's K, and who had any.
        sum(m) as met_m,
        sum(m * m) as met_mm,
        count(*) as category_user_count,
        sum(sign(a)) as chose_count,
        sum(sign(b)) as shown_count,
        sum(sign(e)) as expected_count,
        -- Only the paper's measure needs these.
        sum(a) as sum_a,
        sum(a * a) as sum_aa,
        sum(a * b) as sum_ab,
        sum(a * n) as sum_an,
        sum(a * m) as sum_am,
        sum(b * n) as sum_bn,
        sum(b * m) as sum_bm,
        sum(bias_disparity) as sum_disparity
    from {{ user_counts }}
    group by view_key, cut_key, segment_key, category_key
) as segments
{{ join_groups('segments', groups=groups) }}
group by {{ group_of('segments') }}, segments.category_key
{%- endmacro %}


{# Against the catalogue or a target, e is a fixed share of m. So every user meets the category, whether or not they
   were shown it, and these sums take the place of those above. Against a history there are no rows. #}
{% macro owed_sums_of(view_users, groups) -%}
select
    audiences.view_key,
    audiences.group_attribute,
    audiences.user_group,
    fixed.category_key,
    sum(fixed.share * audiences.sum_m) as sum_e,
    sum(fixed.share * fixed.share * audiences.sum_mm) as sum_ee,
    sum(audiences.sum_m) as met_m,
    sum(audiences.sum_mm) as met_mm,
    sum(audiences.user_count) as category_user_count,
    sum(sign(fixed.share) * audiences.user_count) as expected_count
from (
    select
        {{ group_of('users') }},
        users.audience_key,
        count(*) as user_count,
        sum(users.m) as sum_m,
        sum(users.m * users.m) as sum_mm
    from {{ view_users }} as users
    {{ join_groups('users', groups=groups) }}
    where users.n is null
    group by {{ group_of('users') }}, users.audience_key
) as audiences
inner join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed on audiences.audience_key = fixed.audience_key
group by audiences.view_key, audiences.group_attribute, audiences.user_group, fixed.category_key
{%- endmacro %}


{# Those three side by side. A category that nobody in the group met still has its row. #}
{% macro cell_sums_of(view_users, user_counts, views, groups) -%}
    {%- set owed = ['sum_e', 'sum_ee', 'met_m', 'met_mm', 'category_user_count', 'expected_count'] -%}
select
    {%- for name in group_total_names() %}
    {{ 'cast(totals.user_count as bigint)' if name == 'user_count' else 'totals.' ~ name }} as {{ name }},
    {%- endfor %}
    {%- for name in category_sum_names() %}
    {%- set sum = 'coalesce(%ssums.%s, 0)' % ('owed.%s, ' % name if name in owed else '', name) %}
    {{ 'cast(%s as bigint)' % sum if name == 'category_user_count' else sum }} as {{ name }},
    {%- endfor %}
    views.experiment_key,
    totals.view_key,
    totals.group_attribute,
    totals.user_group,
    totals.is_cut,
    categories.category,
    categories.category_key,
    categories.yardstick
from ({{ group_totals_of(view_users, groups) }}) as totals
inner join {{ views }} as views on totals.view_key = views.view_key
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
    on views.experiment_key = categories.experiment_key and categories.is_first_item
left join ({{ category_sums_of(user_counts, groups) }}) as sums
    on {{ same_group('totals', 'sums') }} and categories.category_key = sums.category_key
left join ({{ owed_sums_of(view_users, groups) }}) as owed
    on {{ same_group('totals', 'owed') }} and categories.category_key = owed.category_key
where categories.yardstick is not null
{%- endmacro %}


{% macro group_total_names() %}
    {{ return(['user_count', 'slot_count', 'list_count', 'list_amount', 'sum_n', 'sum_m', 'sum_nn', 'sum_nm', 'sum_mm']) }}
{% endmacro %}


{% macro category_sum_names() %}
    {{ return([
        'sum_b', 'sum_e', 'sum_bb', 'sum_be', 'sum_ee', 'met_m', 'met_mm', 'category_user_count', 'chose_count',
        'shown_count', 'expected_count', 'sum_a', 'sum_aa', 'sum_ab', 'sum_an', 'sum_am', 'sum_bn', 'sum_bm', 'sum_disparity',
    ]) }}
{% endmacro %}
