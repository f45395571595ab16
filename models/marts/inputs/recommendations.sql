{{ config(materialized='view') }}

select
    systems.experiment,
    systems.algorithm,
    slots.fold,
    slots.served_at,
    users.user_id,
    slots.rank,
    items.item_id,
    slots.score,
    slots.is_audited,
    slots.seed
from {{ ref('bias_audit', 'int_audit__slots') }} as slots
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
    on slots.system_key = systems.system_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on slots.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
where systems.role = 'audited'
