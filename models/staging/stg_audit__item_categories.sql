{% set settings = audit_settings() %}
{% set separator = settings.inputs.get('items', {}).get('category_separator') %}

with

parts as (
    select
        item_id,
        {{ one_row_per_part('category', separator) if separator else 'category' }} as category
    from {{ ref('bias_audit', 'input_audit__items') }}
),

stated as (
    select distinct
        item_id,
        trim(category) as category
    from parts
    where trim(category) != ''
),

labels as (
    {{ commonest_spellings('stated', 'category') }}
)

select
    items.item_key,
    coalesce(labels.label, '(unknown)') as category,
    min(case when labels.spelling != labels.label then labels.spelling end) as other_spelling
from {{ ref('bias_audit', 'stg_audit__items') }} as items
left join stated on items.item_id = stated.item_id
left join labels on stated.category = labels.spelling
group by items.item_key, coalesce(labels.label, '(unknown)')
