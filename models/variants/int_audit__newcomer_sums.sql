-- Each cell's sums with the users who have no history. Each of those is owed their group's average: e = E m.
{% set user = 'view_key, cut_key, segment_key, user_key' %}
{% set groups = ref('bias_audit', 'int_audit__served_groups') %}
{% set share = 'cells.sum_e / cells.sum_m' %}
{% set added = {
    'user_count': 'totals.user_count', 'sum_m': 'totals.sum_m', 'sum_mm': 'totals.sum_mm',
    'sum_b': 'shown.sum_b', 'sum_bb': 'shown.sum_bb', 'shown_count': 'shown.shown_count',
    'sum_e': share ~ ' * totals.sum_m', 'sum_be': share ~ ' * shown.sum_bm',
    'sum_ee': 'power(%s, 2) * totals.sum_mm' % share, 'expected_count': 'sign(cells.expected_count) * totals.user_count',
    'category_user_count': 'case when cells.expected_count > 0 then totals.user_count else shown.shown_count end',
    'met_m': 'totals.sum_m', 'met_mm': 'totals.sum_mm',
} %}

with

slots as (
    select
        served.view_key,
        served.experiment_key,
        served.user_key,
        served.context_key,
        served.item_key,
        coalesce(members.segment_key, outsiders.segment_key) as segment_key,
        experiments.user_weight,
        {{ slot_amount('experiments', 'served.rank') }} as amount
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    left join {{ ref('bias_audit', 'int_audit__outsiders') }} as outsiders
        on {{ same(['experiment_key', 'user_key'], 'served', 'outsiders') }}
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
    left join {{ ref('bias_audit', 'int_audit__view_users') }} as judged
        on {{ same(['view_key', 'user_key'], 'served', 'judged') }} and judged.cut_key = 0
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on served.experiment_key = experiments.experiment_key
    where served.rank <= experiments.list_length and coalesce(outsiders.has_no_history, judged.user_key is null)
),

by_category as (
    select
        shown.{{ user | replace(', ', ', shown.') }},
        shown.user_weight,
        weights.category_key,
        sum(shown.amount * weights.weight) as amount,
        sum(sum(case when weights.is_first_row or weights.is_by_user then shown.amount else 0 end))
            over (partition by shown.view_key, shown.cut_key, shown.user_key) as total,
        row_number() over (partition by shown.view_key, shown.cut_key, shown.user_key order by weights.category_key) = 1
            as is_first
    from ({{ in_each_cut('slots') }}) as shown
    {{ join_categories('shown') }}
    where shown.amount > 0
    group by shown.{{ user | replace(', ', ', shown.') }}, shown.user_weight, weights.category_key
),

counts as (
    select
        *,
        case when user_weight = 'equal' then amount / total else amount end as b,
        case when user_weight = 'equal' then 1 else total end as m
    from by_category
),

totals as (
    select
        {{ group_of('counts') }},
        count(*) as user_count,
        sum(counts.m) as sum_m,
        sum(counts.m * counts.m) as sum_mm
    from counts
    {{ join_groups('counts', groups=groups) }}
    where counts.is_first
    group by {{ group_of('counts') }}
),

shown as (
    select
        {{ group_of('counts') }},
        counts.category_key,
        count(*) as shown_count,
        sum(counts.b) as sum_b,
        sum(counts.b * counts.b) as sum_bb,
        sum(counts.b * counts.m) as sum_bm
    from counts
    {{ join_groups('counts', groups=groups) }}
    group by {{ group_of('counts') }}, counts.category_key
)

select
    {% for name in group_total_names() + category_sum_names() %}
        {% set total = 'cells.%s + coalesce(%s, 0)' % (name, added.get(name, 0)) %}
        {{ 'cast(%s as bigint)' % total if name.endswith('user_count') else total }} as {{ name }},
    {% endfor %}
    cells.experiment_key,
    variants.view_key,
    cells.group_attribute,
    cells.user_group,
    cells.is_cut,
    cells.category,
    cells.category_key,
    cells.yardstick
from {{ ref('bias_audit', 'int_audit__cell_sums') }} as cells
inner join {{ ref('bias_audit', 'int_audit__variants') }} as variants
    on cells.view_key = variants.parent_key and variants.kind = 'users_without_history'
inner join totals on {{ same_group('cells', 'totals') }}
left join shown on {{ same_group('cells', 'shown') }} and cells.category_key = shown.category_key
where cells.basis = 'group'
