-- One row per item in any input.
{% set padding = audit_settings().inputs.get('served_lists', {}).get('padding', '-1') %}

with

mentions as (
    select
        item_id,
        title,
        'items' as input_name
    from {{ ref('bias_audit', 'stg_audit__items') }}
    {% for name in ['interactions', 'served_lists'] %}
        union all
        select distinct
            item_id,
            {{ as_text('null') }} as title,
            '{{ name }}' as input_name
        from {{ ref('bias_audit', 'stg_audit__' ~ name) }}
    {% endfor %}
),

items as (
    select
        item_id,
        min({{ bytewise('title') }}) as title,
        bool_or(input_name = 'items') as is_in_catalog,
        bool_or(input_name = 'interactions') as has_interactions,
        bool_or(input_name = 'served_lists') as is_served
    from mentions
    where item_id is not null
    group by item_id
)

select
    *,
    cast(row_number() over (order by {{ bytewise('item_id') }}) as integer) as item_key,
    {{ tie_ticket("'item:' || item_id") }} as tie_ticket,
    item_id = {{ text_literal(padding) }} and {{ 'false' if padding == '-1' else 'true' }} as is_also_padding
from items
-- Libraries fill short lists with an id that is no item.
where item_id != {{ text_literal(padding) }} or is_in_catalog or has_interactions
