-- For each user, fold and category met on either side: how much they chose, and were shown.
-- depends_on: {{ ref('bias_audit', 'int_audit__list_errors') }}
with

list_users as (select * from {{ ref('bias_audit', 'int_audit__list_users') }}),

weights as (select * from {{ ref('bias_audit', 'int_audit__item_weights') }}),

held_out as (
    select
        pairs.fold,
        pairs.user_key,
        weights.category_key,
        count(*) as pair_count,
        sum(weights.weight) as weighted_count,
        sum({{ ratio(1, 'weights.category_count') }}) as split_count
    from {{ ref('bias_audit', 'int_audit__held_out') }} as pairs
    inner join weights on pairs.experiment = weights.experiment and pairs.item_key = weights.item_key
    group by pairs.fold, pairs.user_key, weights.category_key
),

-- Training rows are the whole history less what the fold held out.
sides as (
    select
        list_users.system_key,
        list_users.fold,
        list_users.user_key,
        histories.category_key,
        histories.weighted_count - coalesce(held_out.weighted_count, 0) as input_count,
        histories.split_count - coalesce(held_out.split_count, 0) as input_split_count,
        0 as output_count,
        0 as output_split_count
    from list_users
    inner join {{ ref('bias_audit', 'int_audit__histories') }} as histories
        on list_users.experiment_key = histories.experiment_key and list_users.user_key = histories.user_key
    left join held_out
        on
            list_users.fold = held_out.fold
            and list_users.user_key = held_out.user_key and histories.category_key = held_out.category_key
    where histories.pair_count > coalesce(held_out.pair_count, 0)

    union all

    select
        slots.system_key,
        slots.fold,
        slots.user_key,
        weights.category_key,
        0 as input_count,
        0 as input_split_count,
        weights.weight as output_count,
        {{ ratio(1, 'weights.category_count') }} as output_split_count
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join weights on slots.experiment = weights.experiment and slots.item_key = weights.item_key
),

cells as (
    select
        system_key,
        fold,
        user_key,
        category_key,
        sum(input_count) as input_count,
        sum(input_split_count) as input_split_count,
        sum(output_count) as output_count,
        sum(output_split_count) as output_split_count
    from sides
    group by system_key, fold, user_key, category_key
)

select
    cells.*,
    list_users.segment_key,
    list_users.input_total,
    list_users.slot_total,
    -- What a perfectly calibrated list would hold: m a / n.
    list_users.slot_total * {{ ratio('cells.input_count', 'list_users.input_total') }}
        as expected_count
from cells
inner join list_users
    on
        cells.system_key = list_users.system_key and cells.user_key = list_users.user_key
        and coalesce(cells.fold, -2) = coalesce(list_users.fold, -2)
