{{ groups_by_dense_keys(22) }}

-- One row per item in any input. Lists from before every window do not count.
{% set settings = audit_settings() %}
{% set padding = settings.inputs.get('served_lists', {}).get('padding', '-1') %}

with

chosen as (
    select item_ref from {{ ref('bias_audit', 'stg_audit__interactions') }}
    group by item_ref
),

served as (
    select item_ref from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    where {{ after_earliest('served_at', 'period_start', settings) }} and not {{ is_masked('score', settings) }}
    group by item_ref
),

stated as (
    select
        item_id,
        min({{ bytewise('title') }}) as title
    from {{ ref('bias_audit', 'stg_audit__items') }}
    group by item_id
),

titles as (
    {{ matched_titles() }}
),

items as (
    select
        coalesce(stated.item_id, {{ as_text('chosen.item_ref') }}, {{ as_text('served.item_ref') }}) as item_id,
        chosen.item_ref as chosen_ref,
        served.item_ref as served_ref,
        stated.title,
        stated.item_id is not null as is_in_catalog,
        chosen.item_ref is not null as has_interactions,
        served.item_ref is not null as is_served
    from stated
    full outer join chosen on stated.item_id = {{ as_text('chosen.item_ref') }}
    full outer join served
        on coalesce(stated.item_id, {{ as_text('chosen.item_ref') }}) = {{ as_text('served.item_ref') }}
)

select
    items.*,
    titles.outcome as unmatched_as,
    cast(row_number() over (order by {{ bytewise('items.item_id') }}) as integer) as item_key,
    {{ tie_ticket("'item:' || items.item_id") }} as tie_ticket,
    items.item_id = {{ text_literal(padding) }} and {{ 'false' if padding == '-1' else 'true' }} as is_also_padding
from items
left join titles on items.item_id = titles.item_id and titles.outcome in ('invented', 'ambiguous')
-- Libraries fill short lists with an id that is no item.
where items.item_id != {{ text_literal(padding) }} or items.is_in_catalog or items.has_interactions
