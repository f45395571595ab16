-- What the first sampled users chose, and when. Where repeats count, an item has a row for each time that it was
-- chosen, and otherwise one for the first.
with

experiments as (
    select * from {{ ref('bias_audit', 'int_audit__experiments') }}
    where yardstick = 'history'
),

timed as (
    select
        events.experiment_key,
        events.user_key,
        events.item_key,
        min(events.occurred_at) as occurred_at,
        {{ pair_amount('experiments', 'count(*)', 'sum(events.weight)') }} as amount
    from {{ ref('bias_audit', 'int_audit__sampled_events') }} as events
    inner join experiments on events.experiment_key = experiments.experiment_key
    group by
        events.experiment_key, events.user_key, events.item_key, experiments.history_weight,
        case when experiments.history_weight != 'pairs' then events.occurred_at end
),

first_lists as (
    select
        experiment_key,
        user_key,
        min(served_at) as served_at
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
    where is_among_first
    group by experiment_key, user_key
),

-- Fold 0 of a split that may go by time.
folds as (
    select folds.*
    from {{ ref('bias_audit', 'int_audit__folds') }} as folds
    inner join experiments on folds.experiment_key = experiments.experiment_key
    where folds.fold = 0 and experiments.split_method in ('temporal', 'last', 'given')
)

select
    timed.*,
    first_lists.served_at as first_served_at,
    folds.history_key is not null and trained_on.history_key is null as is_held_out
from timed
inner join {{ ref('bias_audit', 'int_audit__choices') }} as choices
    on {{ same(['experiment_key', 'user_key', 'item_key'], 'timed', 'choices') }}
left join first_lists on {{ same(['experiment_key', 'user_key'], 'timed', 'first_lists') }}
left join folds on timed.experiment_key = folds.experiment_key
left join {{ ref('bias_audit', 'int_audit__training_pairs') }} as trained_on
    on folds.history_key = trained_on.history_key and {{ same(['user_key', 'item_key'], 'timed', 'trained_on') }}
where timed.amount > 0
