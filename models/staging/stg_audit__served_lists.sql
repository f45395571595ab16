{% set one_list = 'served_key, user_key, fold, served_at' %}

with

-- An item counts once per list, at its best place.
distinct_items as (
    select
        systems.served_key,
        users.user_key,
        cast(served.fold as integer) as fold,
        served.served_at,
        items.item_key,
        min(case when systems.lowest_rank = 0 then served.rank + 1 else served.rank end)
            as given_rank,
        max(served.score) as score,
        count(*) as row_count
    from {{ ref('bias_audit', 'input_audit__served_lists') }} as served
    inner join {{ ref('bias_audit', 'stg_audit__served_systems') }} as systems
        on
            coalesce(served.algorithm, 'served') = systems.spelling
            and coalesce(served.experiment, '') = systems.named_experiment
    inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
        on served.user_id = users.user_id
    inner join {{ ref('bias_audit', 'stg_audit__items') }} as items
        on served.item_id = items.item_id
    group by systems.served_key, users.user_key, served.fold, served.served_at, items.item_key
),

ordered as (
    select
        *,
        row_number() over (
            partition by {{ one_list }}
            order by given_rank asc nulls last, score desc nulls last, item_key asc
        ) as place
    from distinct_items
)

select
    served_key,
    user_key,
    fold,
    served_at,
    item_key,
    score,
    row_count,
    given_rank,
    -- Gaps in the given ranks stay, since users saw something there. A tie moves the later item down.
    cast(place + max(case when given_rank > place then given_rank - place else 0 end) over (
        partition by {{ one_list }} order by place rows unbounded preceding
    ) as integer) as rank
from ordered
