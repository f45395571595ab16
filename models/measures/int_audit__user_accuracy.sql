-- Any held-out item has gain 1, discounted by 1 / log2(rank + 1). An empty list scores 0.
{% set one_fold = ['experiment_key', 'fold', 'user_key'] %}

with

relevant as (
    select
        held_out.*,
        experiments.list_length,
        row_number() over (partition by held_out.{{ one_fold | join(', held_out.') }} order by held_out.item_key)
            as ideal_rank
    from {{ ref('bias_audit', 'int_audit__held_out') }} as held_out
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on held_out.experiment_key = experiments.experiment_key
    where held_out.is_scored
),

ideals as (
    select
        {{ one_fold | join(', ') }},
        list_length,
        count(*) as relevant_count,
        sum(case when ideal_rank <= list_length then 1 / ln({{ as_float('ideal_rank + 1') }}) end) as gain
    from relevant
    group by {{ one_fold | join(', ') }}, list_length
),

-- The base of the logarithm cancels between a list and its ideal.
lists as (
    select
        slots.system_key,
        slots.{{ one_fold | join(', slots.') }},
        count(relevant.item_key) as hit_count,
        sum(case when relevant.item_key is null then 0 else 1 / ln({{ as_float('slots.rank + 1') }}) end) as gain
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    left join relevant on {{ same(one_fold + ['item_key'], 'slots', 'relevant') }}
    where slots.fold is not null
    group by slots.system_key, slots.{{ one_fold | join(', slots.') }}, slots.served_at, slots.seed

    union all

    select
        systems.system_key,
        served.{{ one_fold | join(', served.') }},
        0 as hit_count,
        0 as gain
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
        on {{ same(['experiment_key', 'served_key'], 'served', 'systems') }}
    where served.item_key is null
)

select
    lists.system_key,
    lists.fold,
    lists.user_key,
    members.segment_key,
    count(*) as list_count,
    avg({{ ratio('lists.gain', 'ideals.gain') }}) as ndcg,
    avg({{ ratio('lists.hit_count', 'ideals.list_length') }}) as precision_at_k,
    avg({{ ratio('lists.hit_count', 'ideals.relevant_count') }}) as recall_at_k
from lists
inner join ideals on {{ same(one_fold, 'lists', 'ideals') }}
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'lists', 'members') }}
-- A user with no training rows has no history, and is left out here as everywhere.
where members.pair_count > ideals.relevant_count
group by lists.system_key, lists.fold, lists.user_key, members.segment_key
