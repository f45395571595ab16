-- Any held-out item has gain 1, discounted by 1 / log2(rank + 1). An empty list scores 0.
with

-- Fold -1 is for tuning, and is scored on the validation pairs alone.
relevant as (
    select
        folds.*,
        splits.user_key,
        splits.item_key,
        experiments.list_length,
        row_number() over (partition by folds.history_key, splits.user_key order by splits.item_key) as ideal_rank
    from {{ ref('bias_audit', 'int_audit__splits') }} as splits
    inner join {{ ref('bias_audit', 'int_audit__folds') }} as folds on splits.experiment_key = folds.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on splits.experiment_key = experiments.experiment_key
    where
        {{ 'false' if is_empty('int_audit__folds') else 'true' }}
        and (splits.fold = folds.fold or (folds.fold = -1 and splits.is_validation))
),

ideals as (
    select
        experiment_key,
        history_key,
        user_key,
        list_length,
        count(*) as relevant_count,
        sum(case when ideal_rank <= list_length then 1 / ln({{ as_float('ideal_rank + 1') }}) end) as gain
    from relevant
    group by experiment_key, history_key, user_key, list_length
),

-- The base of the logarithm cancels between a list and its ideal. Seeds are scored one by one, never pooled.
lists as (
    select
        slots.view_key,
        slots.history_key,
        slots.user_key,
        count(relevant.item_key) as hit_count,
        sum(case when relevant.item_key is null then 0 else 1 / ln({{ as_float('slots.rank + 1') }}) end) as gain
    from {{ ref('bias_audit', 'int_audit__study_slots') }} as slots
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on slots.experiment_key = experiments.experiment_key
    left join relevant on {{ same(['history_key', 'user_key', 'item_key'], 'slots', 'relevant') }}
    left join {{ ref('bias_audit', 'int_audit__trained_views') }} as views on slots.view_key = views.view_key
    where coalesce(slots.rank <= experiments.list_length, true) and coalesce(views.seed_count, 1) = 1
    group by slots.view_key, slots.history_key, slots.user_key, slots.served_at
)

select
    lists.view_key,
    lists.history_key,
    lists.user_key,
    members.segment_key,
    count(*) as list_count,
    avg({{ ratio('lists.gain', 'ideals.gain') }}) as ndcg,
    avg({{ ratio('lists.hit_count', 'ideals.list_length') }}) as precision_at_k,
    avg({{ ratio('lists.hit_count', 'ideals.relevant_count') }}) as recall_at_k
from lists
inner join ideals on {{ same(['history_key', 'user_key'], 'lists', 'ideals') }}
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'ideals', 'members') }}
-- A user with no training rows has no history, and is left out here as everywhere.
where members.pair_count > ideals.relevant_count
group by lists.view_key, lists.history_key, lists.user_key, members.segment_key
