with

catalog_rows as (
    select
        item_id,
        min({{ bytewise('title') }}) as title
    from {{ ref('bias_audit', 'input_audit__items') }}
    group by item_id
),

mentions as (
    select
        item_id,
        'items' as input_name
    from catalog_rows
    union all
    select distinct
        item_id,
        'interactions' as input_name
    from {{ ref('bias_audit', 'input_audit__interactions') }}
    union all
    select distinct
        item_id,
        'served_lists' as input_name
    from {{ ref('bias_audit', 'input_audit__served_lists') }}
),

items as (
    select
        item_id,
        bool_or(input_name = 'items') as is_in_catalog,
        bool_or(input_name = 'interactions') as has_interactions,
        bool_or(input_name = 'served_lists') as is_served
    from mentions
    where item_id is not null
    group by item_id
)

select
    -- In order of id as text, so that the key can break ties.
    cast(row_number() over (order by {{ bytewise('items.item_id') }}) as integer) as item_key,
    items.item_id,
    catalog_rows.title,
    items.is_in_catalog,
    items.has_interactions,
    items.is_served
from items
left join catalog_rows on items.item_id = catalog_rows.item_id
-- Libraries fill short lists with -1.
where items.item_id not in ('-1', '-1.0') or items.is_in_catalog or items.has_interactions
