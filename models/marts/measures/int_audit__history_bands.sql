-- What the sampled users with a list chose, by popularity band and category. A user weighs as much as their slots.
with

list_users as (
    select users.*
    from {{ ref('bias_audit', 'int_audit__list_users') }} as users
    {{ join_sampled('users') }}
    where {{ is_published('users.view_key') }}
),

items as (
    select
        weights.*,
        case when weights.is_first_row or weights.is_own then 1 else 0 end as first_weight,
        cast(bands.tenth as integer) as tenth,
        bands.user_count as popularity
    from {{ ref('bias_audit', 'int_audit__popularity') }} as bands
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], 'bands', 'weights') }}
),

-- Popularity is that of the whole history, even where lists are set against a part of it.
amounts as (
    select
        view_key,
        cut_key,
        experiment_key,
        segment_key,
        item_key,
        scaled_amount as amount,
        whole_scaled_amount as whole_amount
    from {{ ref('bias_audit', 'int_audit__chosen_items') }}
    union all
    select
        list_users.view_key,
        list_users.cut_key,
        list_users.experiment_key,
        list_users.segment_key,
        pairs.item_key,
        pairs.amount * list_users.m / list_users.n as amount,
        0 as whole_amount
    from {{ ref('bias_audit', 'int_audit__training_pairs') }} as pairs
    inner join list_users on {{ same(['history_key', 'user_key'], 'pairs', 'list_users') }}
)

select
    amounts.view_key,
    amounts.cut_key,
    amounts.segment_key,
    weights.tenth,
    weights.category_key,
    sum(amounts.amount * weights.weight) as amount,
    -- These three count an item in its first category only, so they add up over categories.
    sum(amounts.amount * weights.first_weight) as item_amount,
    sum(amounts.whole_amount * weights.first_weight) as whole_amount,
    sum(amounts.whole_amount * weights.first_weight * weights.popularity) as popularity_sum
from amounts
{{ join_categories('amounts', 'segment_key', 'items') }}
group by amounts.view_key, amounts.cut_key, amounts.segment_key, weights.tenth, weights.category_key
