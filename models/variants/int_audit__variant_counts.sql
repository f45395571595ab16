{% set variants = ref('bias_audit', 'int_audit__variants') %}

with

all_history_counts as (
    select * from {{ ref('bias_audit', 'int_audit__history_counts') }}
    union all
    {{ history_counts_of(ref('bias_audit', 'int_audit__reading_pairs')) }}
),

whole_items as (
    {{ counts_of(
        ref('bias_audit', 'int_audit__variant_list_users'), ref('bias_audit', 'int_audit__variant_slots'),
        'all_history_counts'
    ) }}
),

-- One reading splits each item over its categories.
as_read as (
    select
        counts.view_key,
        counts.cut_key,
        counts.user_key,
        counts.segment_key,
        counts.category_key,
        case when variants.kind = 'split_labels' then counts.split_a else counts.a end as a,
        counts.n,
        case when variants.kind = 'split_labels' then counts.split_b else counts.b end as b,
        counts.m,
        case when variants.kind = 'split_labels' then counts.m * (counts.split_a / counts.n) else counts.e end as e,
        counts.squared_a
    from whole_items as counts
    inner join {{ variants }} as variants on counts.view_key = variants.view_key
)

{{ user_counts_of('as_read', ref('bias_audit', 'int_audit__variant_users'), variants) }}
