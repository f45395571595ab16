-- The choices that lists are scored against. A fold's lists have its held-out pairs, and no served_at here. Where the
-- history ends before the lists, each has its user's choices of the next seven days.
{% set settings = audit_settings() %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

timed_lists as (
    select distinct
        served.experiment_key,
        served.user_key,
        served.served_at,
        experiments.min_rating
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join experiments on served.experiment_key = experiments.experiment_key
    where {{ settings.leaves_later_events }} and {{ is_scored_later('served', 'experiments') }}
)

-- Fold -1 is for tuning, and is scored on the validation pairs alone.
select
    folds.experiment_key,
    folds.history_key,
    splits.user_key,
    cast(null as timestamp) as served_at,
    splits.item_key
from {{ ref('bias_audit', 'int_audit__splits') }} as splits
inner join {{ ref('bias_audit', 'int_audit__folds') }} as folds on splits.experiment_key = folds.experiment_key
where
    {{ 'false' if is_empty('int_audit__folds') else 'true' }}
    and (splits.fold = folds.fold or (folds.fold = -1 and splits.is_validation))

union all
select distinct
    lists.experiment_key,
    lists.experiment_key as history_key,
    lists.user_key,
    lists.served_at,
    items.item_key
from timed_lists as lists
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on lists.user_key = users.user_key
inner join {{ ref('bias_audit', 'stg_audit__interactions') }} as events on users.chosen_ref = events.user_ref
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on events.item_ref = items.chosen_ref
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as kept
    on lists.experiment_key = kept.experiment_key and items.item_key = kept.item_key and kept.is_first_row
where
    {{ after_earliest('events.occurred_at', 'period_start', settings) }}
    and events.occurred_at between lists.served_at and lists.served_at + interval '7 day'
    and (lists.min_rating is null or events.rating >= lists.min_rating)
