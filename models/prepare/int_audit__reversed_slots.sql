-- Lists that only a score puts in order, read from the lowest score up, for the caveat `reversed_scores`. They are
-- a side view: one of their own, on at most 50,000 users. It is needed only where the cut would then keep other items.
{% set shortest = audit_settings().experiments.values() | map(attribute='list_length') | min %}
{% set is_cut_by_score = 'given_rank is null and score is not null and rank > %d' % shortest %}
{% set is_needed = not is_empty('int_audit__served', is_cut_by_score) %}

with

served as (
    select * from {{ ref('bias_audit', 'int_audit__served') }}
    where {{ is_needed }} and history_key is not null and item_key is not null
),

views as (
    select served.view_key
    from served
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on served.experiment_key = experiments.experiment_key
    group by served.view_key
    having count(served.given_rank) = 0 and max(served.rank) > max(experiments.list_length)
)

select
    1000000 + served.view_key as view_key,  -- Beyond the key of any other view.
    served.experiment_key,
    served.history_key,
    served.user_key,
    served.served_at,
    cast(row_number() over (
        partition by served.view_key, served.user_key, served.served_at
        order by served.score is null asc, served.rank desc
    ) as integer) as rank,
    served.item_key,
    served.score,
    served.view_key as served_view_key
from served
inner join views on served.view_key = views.view_key
inner join {{ ref('bias_audit', 'int_audit__draws') }} as draws
    on {{ same(['experiment_key', 'user_key'], 'served', 'draws') }}
where draws.place <= 50000
