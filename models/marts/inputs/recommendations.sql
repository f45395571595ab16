{{ config(materialized='view') }}

select
    fits.experiment,
    fits.algorithm,
    folds.fold,
    slots.served_at,
    users.user_id,
    slots.rank,
    items.item_id,
    slots.score,
    slots.is_audited,
    fits.seed
from {{ ref('bias_audit', 'int_audit__slots') }} as slots
inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on slots.view_key = fits.view_key
left join {{ ref('bias_audit', 'int_audit__folds') }} as folds on slots.history_key = folds.history_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on slots.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
