-- Any relevant item has gain 1, discounted by 1 / log2(rank + 1). An empty list scores 0.
{% set of_a_list = ['history_key', 'user_key', 'scored_at'] %}
{% set untimed = "cast('1000-01-01' as timestamp)" %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

relevant as (
    select
        relevant.experiment_key,
        relevant.history_key,
        relevant.user_key,
        relevant.item_key,
        coalesce(relevant.served_at, {{ untimed }}) as scored_at,
        experiments.list_length,
        row_number() over (
            partition by relevant.history_key, relevant.user_key, relevant.served_at order by relevant.item_key
        ) as ideal_rank
    from {{ ref('bias_audit', 'int_audit__relevant') }} as relevant
    inner join experiments on relevant.experiment_key = experiments.experiment_key
),

ideals as (
    select
        {{ of_a_list | join(', ') }},
        experiment_key,
        list_length,
        count(*) as relevant_count,
        case when history_key = experiment_key then 0 else count(*) end as held_out_count,
        sum(case when ideal_rank <= list_length then 1 / ln({{ as_float('ideal_rank + 1') }}) end) as gain
    from relevant
    group by {{ of_a_list | join(', ') }}, experiment_key, list_length
),

slots as (
    select
        *,
        case when history_key = experiment_key then served_at else {{ untimed }} end as scored_at
    from ({{ all_lists() }}) as every_list
    where history_key in (select ideals.history_key from ideals)
),

-- The base of the logarithm cancels between a list and its ideal. Seeds are scored one by one, never pooled.
lists as (
    select
        slots.view_key,
        slots.{{ of_a_list | join(', slots.') }},
        count(relevant.item_key) as hit_count,
        sum(case when relevant.item_key is null then 0 else 1 / ln({{ as_float('slots.rank + 1') }}) end) as gain
    from slots
    inner join experiments on slots.experiment_key = experiments.experiment_key
    left join relevant on {{ same(of_a_list + ['item_key'], 'slots', 'relevant') }}
    left join {{ ref('bias_audit', 'int_audit__trained_views') }} as views on slots.view_key = views.view_key
    where coalesce(slots.rank <= experiments.list_length, true) and coalesce(views.seed_count, 1) = 1
    group by slots.view_key, slots.{{ of_a_list | join(', slots.') }}, slots.served_at, slots.context_key
)

select
    lists.view_key,
    lists.history_key,
    lists.user_key,
    members.segment_key,
    count(*) as list_count,
    max(members.pair_count - ideals.held_out_count) as history_length,
    avg({{ ratio('lists.gain', 'ideals.gain') }}) as ndcg,
    avg({{ ratio('lists.hit_count', 'ideals.list_length') }}) as precision_at_k,
    avg({{ ratio('lists.hit_count', 'ideals.relevant_count') }}) as recall_at_k
from lists
inner join ideals on {{ same(of_a_list, 'lists', 'ideals') }}
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'ideals', 'members') }}
-- A user with no training rows has no history, and is left out here as everywhere.
where ideals.held_out_count = 0 or members.pair_count > ideals.held_out_count
group by lists.view_key, lists.history_key, lists.user_key, members.segment_key
