{{ config(materialized='view') }}

-- Any held-out item has gain 1, discounted by 1 / log2(rank + 1).
with

relevant as (
    select
        held_out.experiment,
        held_out.fold,
        held_out.user_key,
        held_out.item_key,
        experiments.list_length,
        row_number() over (
            partition by held_out.experiment, held_out.fold, held_out.user_key
            order by held_out.item_key
        ) as ideal_rank
    from {{ ref('bias_audit', 'int_audit__held_out') }} as held_out
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on held_out.experiment = experiments.experiment
    where held_out.is_scored
),

ideals as (
    select
        experiment,
        fold,
        user_key,
        list_length,
        count(*) as relevant_count,
        sum(case when ideal_rank <= list_length then 1 / ln({{ as_float('ideal_rank + 1') }}) end)
            as gain
    from relevant
    group by experiment, fold, user_key, list_length
),

-- The base of the logarithm cancels between a list and its ideal.
lists as (
    select
        slots.system_key,
        slots.experiment,
        slots.fold,
        slots.user_key,
        slots.segment_key,
        count(relevant.item_key) as hit_count,
        sum(case
            when relevant.item_key is null then 0 else 1 / ln({{ as_float('slots.rank + 1') }})
        end) as gain
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    left join relevant
        on
            slots.experiment = relevant.experiment and slots.fold = relevant.fold
            and slots.user_key = relevant.user_key and slots.item_key = relevant.item_key
    where slots.fold is not null
    group by slots.system_key, slots.experiment, slots.fold, slots.served_at, slots.user_key, slots.segment_key
)

select
    lists.system_key,
    lists.user_key,
    lists.segment_key,
    avg({{ ratio('lists.gain', 'ideals.gain') }}) as ndcg,
    avg({{ ratio('lists.hit_count', 'ideals.list_length') }}) as precision_at_k,
    avg({{ ratio('lists.hit_count', 'ideals.relevant_count') }}) as recall_at_k
from lists
inner join ideals
    on
        lists.experiment = ideals.experiment and lists.fold = ideals.fold
        and lists.user_key = ideals.user_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on lists.experiment = members.experiment and lists.user_key = members.user_key
-- A user with no training rows has no history, and is left out here as everywhere.
where members.interaction_count > ideals.relevant_count
group by lists.system_key, lists.user_key, lists.segment_key
