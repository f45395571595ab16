-- The lists that the study hands to the core: those that were trained, and served ones that name a fold.
with

fits as (
    {{ trained('fits') }}
),

folds as (select * from {{ ref('bias_audit', 'int_audit__folds') }})

select
    views.view_key,
    views.experiment_key,
    coalesce(folds.history_key, views.experiment_key) as history_key,
    users.user_key,
    lists.served_at,
    cast(lists.context_key as integer) as context_key,
    cast(lists.rank as integer) as rank,
    items.item_key,
    lists.score
from ({{ trained('lists') }}) as lists
inner join fits on lists.path = fits.lists_path
inner join {{ ref('bias_audit', 'int_audit__trained_views') }} as views
    on {{ same(['experiment', 'algorithm', 'role', 'variant'], 'fits', 'views') }}
left join folds on views.experiment_key = folds.experiment_key and fits.fold = folds.fold
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on lists.user_id = users.user_id
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on lists.item_id = items.item_id

union all
select
    served.view_key,
    served.experiment_key,
    folds.history_key,
    served.user_key,
    served.served_at,
    served.context_key,
    served.rank,
    served.item_key,
    served.score
from {{ ref('bias_audit', 'int_audit__served') }} as served
inner join folds on {{ same(['experiment_key', 'fold'], 'served', 'folds') }}
