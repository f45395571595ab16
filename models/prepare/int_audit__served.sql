-- The served lists of each experiment's window and sample, at their full length and ranked from 1. A list
-- that holds no item keeps one row, with no item.
{% set one_list = 'experiment_key, view_key, user_key, fold, served_at, context_key' %}
{% set settings = audit_settings() %}
{% set has_padding = settings.inputs.get('served_lists', {}).get('padding') %}

with

timed_views as (
    select
        views.*,
        experiments.period_start,
        experiments.period_end,
        -- Rows that are marked is_test were held out from every list.
        case when experiments.split_method = 'given' then 0 end as usual_fold
    from {{ ref('bias_audit', 'int_audit__served_views') }} as views
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on views.experiment_key = experiments.experiment_key
),

-- An item counts once per list, at its best place.
distinct_items as (
    select
        views.experiment_key,
        views.view_key,
        users.user_key,
        cast(coalesce(served.fold, views.usual_fold) as integer) as fold,
        served.served_at,
        contexts.context_key,
        items.item_key,
        min(case when views.lowest_rank = 0 then served.rank + 1 else served.rank end) as given_rank,
        max(served.rank) - min(served.rank) as rank_span,
        max(served.score) as score,
        count(*) as row_count,
        bool_or(views.is_order_only) as is_order_only,
        {{ 'bool_or(items.is_also_padding)' if has_padding else 'false' }} as is_also_padding,
        -- Ties are drawn by lot, differently for each user, so that they favour no id or category.
        min(users.tie_ticket * items.tie_ticket % 2147483647) as tie_ticket
    from {{ ref('bias_audit', 'stg_audit__served_lists') }} as served
    {{ join_views_and_contexts('served', 'timed_views', settings) }}
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on served.user_ref = users.served_ref
    {{ join_sample('views.experiment_key', 'users.user_key', settings) }}
    left join {{ ref('bias_audit', 'int_audit__items') }} as items
        on served.item_ref = items.served_ref and not {{ is_masked('served.score', settings) }}
    where {{ is_in_period('served.served_at', 'views', settings) }}
    group by
        views.experiment_key, views.view_key, users.user_key, coalesce(served.fold, views.usual_fold), served.served_at,
        contexts.context_key, items.item_key
),

-- Where the padding is also a real item, it is padding at a score of 0, or unscored at the list's end.
unpadded as (
    select
        {{ one_list }}, given_rank, rank_span, score, row_count, is_order_only, tie_ticket,
        {% if has_padding %}
            case
                when not (is_also_padding and coalesce(score = 0 or (
                    coalesce(score, 0) <= 0
                    and given_rank = max(case when item_key is not null then given_rank end) over (
                        partition by {{ one_list }}
                    )
                ), false)) then item_key
            end as item_key
        {% else %}
            item_key
        {% endif %}
    from distinct_items
),

ordered as (
    select
        *,
        row_number() over (
            partition by {{ one_list }}
            order by
                item_key is null asc, given_rank asc nulls last, score desc nulls last, tie_ticket asc, item_key asc
        ) as place
    from unpadded
)

select
    {{ one_list }},
    -- Lists are set against the whole history, which has the experiment's key. Those with a fold are the study's.
    case when fold is null then experiment_key end as history_key,
    item_key,
    score,
    row_count,
    given_rank,
    rank_span,
    -- Gaps in the given ranks stay, since users saw something there. A tie moves the later item down.
    case when item_key is not null then cast(place + max(
        case when given_rank > place and not is_order_only then given_rank - place else 0 end
    ) over (partition by {{ one_list }} order by place rows unbounded preceding) as integer) end as rank,
    coalesce(given_rank = lag(given_rank) over (partition by {{ one_list }} order by place), false) as shares_its_rank
from ordered
where item_key is not null or place = 1
