-- The lists of each side view. `emphasis` multiplies what a slot counts.
{% set columns = 'view_key, experiment_key, history_key, user_key, served_at, rank, item_key, score' %}

with

lists as (
    select {{ columns }} from {{ ref('bias_audit', 'int_audit__served') }}
    where history_key is not null
    union all
    select {{ columns }} from {{ ref('bias_audit', 'int_audit__study_slots') }}
),

slots as (
    select
        views.view_key,
        views.experiment_key,
        cast(lists.history_key + case when views.has_own_history then views.key_offset else 0 end as integer)
            as history_key,
        lists.user_key,
        lists.served_at,
        lists.rank,
        lists.item_key,
        lists.score,
        case when views.reading = 'top_slots' then {{ log_weight('lists.rank') }} else 1 end as emphasis,
        views.reading = 'reversed_scores' as is_reversed
    from lists
    inner join {{ ref('bias_audit', 'int_audit__side_users') }} as users
        on {{ same(['experiment_key', 'user_key'], 'lists', 'users') }}
    inner join {{ ref('bias_audit', 'int_audit__side_views') }} as views on lists.view_key = views.main_view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on lists.experiment_key = experiments.experiment_key
    where
        (users.is_among_first or views.guards_a_pass) and lists.item_key is not null
        and (lists.rank <= experiments.list_length or views.reading = 'reversed_scores')
)

select {{ columns }}, emphasis
from slots
where not is_reversed

union all
select
    view_key,
    experiment_key,
    history_key,
    user_key,
    served_at,
    cast(row_number() over (
        partition by view_key, user_key, served_at order by score is null asc, rank desc
    ) as integer) as rank,
    item_key,
    score,
    emphasis
from slots
where is_reversed
