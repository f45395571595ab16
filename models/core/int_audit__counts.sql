-- In each category, a user chose a of n and was shown b of m, where the yardstick would show e. No other
-- model computes e. A category that the user neither chose nor was shown has no row, even if a fixed share is owed
-- to it: sums of that e are the share times the sum of m.
with

list_users as (select * from {{ ref('bias_audit', 'int_audit__list_users') }}),

listed as (
    select distinct user_key from list_users
    where n is not null
),

pairs as (
    select * from {{ ref('bias_audit', 'int_audit__histories') }}
    union all
    select * from {{ ref('bias_audit', 'int_audit__side_pairs') }}
),

-- split_a and split_b split each item evenly over its categories, as calibration and some views do. squared_a says
-- how the category's weight varies over the history, and `seen` how many of its items the user has had.
chosen as (
    select
        pairs.history_key,
        pairs.user_key,
        weights.category_key,
        sum(pairs.amount * weights.weight) as a,
        sum(pairs.amount * weights.weight * weights.weight) as squared_a,
        sum(pairs.amount / weights.category_count) as split_a,
        sum(weights.weight) as seen
    from pairs
    {{ join_categories('pairs') }}
    inner join listed on pairs.user_key = listed.user_key
    where pairs.amount > 0
    group by pairs.history_key, pairs.user_key, weights.category_key
),

both_sides as (
    select
        list_users.view_key,
        chosen.*,
        0 as amount,
        0 as split_amount
    from list_users
    inner join chosen on list_users.history_key = chosen.history_key and list_users.user_key = chosen.user_key
    where list_users.n is not null

    union all
    select
        slots.view_key,
        slots.history_key,
        slots.user_key,
        weights.category_key,
        0 as a,
        0 as squared_a,
        0 as split_a,
        0 as seen,
        slots.amount * weights.weight as amount,
        slots.amount / weights.category_count as split_amount
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    {{ join_categories('slots') }}
    where slots.amount > 0
),

met as (
    select
        view_key,
        history_key,
        user_key,
        category_key,
        sum(a) as a,
        sum(squared_a) as squared_a,
        sum(split_a) as split_a,
        sum(seen) as seen,
        sum(amount) as amount,
        sum(split_amount) as split_amount
    from both_sides
    group by view_key, history_key, user_key, category_key
),

counts as (
    select
        met.view_key,
        met.history_key,
        met.user_key,
        list_users.segment_key,
        list_users.audience_key,
        met.category_key,
        case when list_users.splits_items then met.split_a else met.a end as a,
        list_users.n,
        list_users.slot_scale * case when list_users.splits_items then met.split_amount else met.amount end as b,
        list_users.m,
        met.squared_a,
        met.split_a,
        list_users.slot_scale * met.split_amount as split_b,
        met.seen
    from met
    inner join list_users
        on
            met.view_key = list_users.view_key and met.history_key = list_users.history_key
            and met.user_key = list_users.user_key
)

select
    counts.*,
    -- Lists that mirror the user's history, or else the catalogue or the target.
    counts.m * coalesce(counts.a / counts.n, fixed.share, 0) as e
from counts
left join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed
    on {{ same(['audience_key', 'category_key'], 'counts', 'fixed') }}
