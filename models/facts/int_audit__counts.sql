-- The table of counts. In each category and fold, a user chose a of n and was shown b of m, where
-- lists that mirror their history would show e. Every weight is applied here or before, and a
-- category that the user neither chose nor was shown has no row.
with

list_users as (select * from {{ ref('bias_audit', 'int_audit__list_users') }}),

weights as (select * from {{ ref('bias_audit', 'int_audit__catalog') }}),

{% for name, relation, keys in [
    ('histories', 'int_audit__choices', 'pairs.user_key'),
    ('held_out', 'int_audit__held_out', 'pairs.user_key, pairs.fold'),
] %}
    {{ name }} as (
        select
            weights.experiment_key,
            weights.category_key,
            {{ keys }},
            count(*) as pair_count,
            sum(pairs.amount * weights.weight) as chosen,
            -- Calibration always splits an item evenly over its categories.
            sum(pairs.amount / weights.category_count) as chosen_split
        from {{ ref('bias_audit', relation) }} as pairs
        inner join weights on {{ same(['experiment_key', 'item_key'], 'pairs', 'weights') }}
        where pairs.amount > 0
        group by weights.experiment_key, weights.category_key, {{ keys }}
    ),
{% endfor %}

-- Training rows are the whole history less what the fold held out.
sides as (
    select
        list_users.system_key,
        list_users.fold,
        list_users.user_key,
        histories.category_key,
        histories.chosen - coalesce(held_out.chosen, 0) as chosen,
        histories.chosen_split - coalesce(held_out.chosen_split, 0) as chosen_split,
        0 as shown,
        0 as shown_split
    from list_users
    inner join histories on {{ same(['experiment_key', 'user_key'], 'list_users', 'histories') }}
    left join held_out
        on
            list_users.fold = held_out.fold and list_users.user_key = held_out.user_key
            and histories.category_key = held_out.category_key
    where histories.pair_count > coalesce(held_out.pair_count, 0)

    union all

    select
        slots.system_key,
        slots.fold,
        slots.user_key,
        weights.category_key,
        0 as chosen,
        0 as chosen_split,
        slots.amount * weights.weight as shown,
        slots.amount / weights.category_count as shown_split
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join weights on {{ same(['experiment_key', 'item_key'], 'slots', 'weights') }}
    where slots.amount > 0
),

cells as (
    select
        system_key,
        fold,
        user_key,
        category_key,
        sum(chosen) as chosen,
        sum(chosen_split) as chosen_split,
        sum(shown) as shown,
        sum(shown_split) as shown_split
    from sides
    group by system_key, fold, user_key, category_key
)

select
    cells.system_key,
    cells.fold,
    cells.user_key,
    list_users.segment_key,
    cells.category_key,
    cells.chosen,  -- a
    list_users.chosen_total,  -- n
    list_users.slot_scale * cells.shown as shown,  -- b
    list_users.shown_total,  -- m
    list_users.shown_total * {{ ratio('cells.chosen', 'list_users.chosen_total') }} as expected,  -- e = m a / n
    cells.chosen_split,
    list_users.slot_scale * cells.shown_split as shown_split
from cells
inner join list_users on {{ same_user_and_fold('cells', 'list_users') }}
