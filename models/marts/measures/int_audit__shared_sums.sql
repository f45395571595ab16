-- Sums of products over the users who have lists from both an algorithm and its baseline: sum_be is that of the
-- algorithm's b times the baseline's e.
{% set settings = audit_settings() %}

with

counts as (
    select * from {{ ref('bias_audit', 'int_audit__user_counts') }}
    where {{ settings.has_comparisons }}
),

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

view_users as (
    select * from {{ ref('bias_audit', 'int_audit__view_users') }}
    where {{ settings.has_comparisons and settings.has_fixed_shares }} and n is null
),

-- A fixed share is also owed where a user has no row, so its products are taken with the other arm's m.
in_both as (
    select
        own.view_key,
        own.cut_key,
        other.view_key as baseline_view_key,
        own.user_key,
        own.segment_key,
        own.audience_key,
        own.m,
        other.m as baseline_m
    from view_users as own
    inner join algorithms on own.view_key = algorithms.view_key
    inner join view_users as other
        on algorithms.baseline_view_key = other.view_key and {{ same(['cut_key', 'user_key'], 'own', 'other') }}
),

products as (
    select
        own.view_key,
        own.cut_key,
        own.segment_key,
        own.category_key,
        sum(own.b * other.b) as sum_bb,
        sum(case when own.n is null then 0 else own.b * other.e end) as sum_be,
        sum(case when own.n is null then 0 else own.e * other.b end) as sum_eb,
        sum(case when own.n is null then 0 else own.e * other.e end) as sum_ee
    from counts as own
    inner join algorithms on own.view_key = algorithms.view_key
    inner join counts as other
        on
            algorithms.baseline_view_key = other.view_key
            and {{ same(['cut_key', 'user_key', 'category_key'], 'own', 'other') }}
    group by own.view_key, own.cut_key, own.segment_key, own.category_key

    {% for key, m, name in [('view_key', 'baseline_m', 'be'), ('baseline_view_key', 'm', 'eb')]
        if settings.has_fixed_shares %}
        {% set product = 'sum(counts.b * counts.e / counts.m * in_both.%s)' % m %}
        union all
        select
            in_both.view_key,
            in_both.cut_key,
            in_both.segment_key,
            counts.category_key,
            0 as sum_bb,
            {{ product if name == 'be' else 0 }} as sum_be,
            {{ product if name == 'eb' else 0 }} as sum_eb,
            0 as sum_ee
        from in_both
        inner join counts
            on in_both.{{ key }} = counts.view_key and {{ same(['cut_key', 'user_key'], 'in_both', 'counts') }}
        group by in_both.view_key, in_both.cut_key, in_both.segment_key, counts.category_key
    {% endfor %}

    union all
    select
        segments.view_key,
        segments.cut_key,
        segments.segment_key,
        fixed.category_key,
        0 as sum_bb,
        0 as sum_be,
        0 as sum_eb,
        fixed.share * fixed.share * segments.sum_mm as sum_ee
    from (
        select
            view_key,
            cut_key,
            segment_key,
            audience_key,
            sum(m * baseline_m) as sum_mm
        from in_both
        group by view_key, cut_key, segment_key, audience_key
    ) as segments
    inner join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed on segments.audience_key = fixed.audience_key
)

select
    {% for name in ['bb', 'be', 'eb', 'ee'] %}
        sum(products.sum_{{ name }}) as sum_{{ name }},
    {% endfor %}
    {{ group_of('products') }},
    products.category_key
from products
{{ join_groups('products') }}
group by {{ group_of('products') }}, products.category_key
