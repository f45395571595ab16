{{ config(materialized='view') }}

-- The rows that every figure is a sum over: a, n, b, m and e for each view, user and category.
with

view_users as (select * from {{ ref('bias_audit', 'int_audit__view_users') }}),

views as (
    select * from {{ ref('bias_audit', 'int_audit__views') }}
    where view_key in (select distinct view_users.view_key from view_users)
),

-- Lists with one history, which can be very many, need no second grouping.
user_counts as (
    select
        views.view_key,
        views.is_twin,
        counts.user_key,
        counts.segment_key,
        counts.category_key,
        counts.a,
        counts.n,
        counts.b,
        counts.m,
        counts.e,
        counts.squared_a
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    inner join views on counts.view_key = views.counted_view_key
    where not views.has_several_histories

    union all
    select
        views.view_key,
        views.is_twin,
        counts.user_key,
        counts.segment_key,
        counts.category_key,
        sum(counts.a) as a,
        max(view_users.n) as n,
        sum(counts.b) as b,
        max(view_users.m) as m,
        -- A fixed share is also owed where a history's lists showed none, and so gave no row.
        sum(counts.e) * case when max(view_users.n) is null then max(view_users.m) / sum(counts.m) else 1 end as e,
        sum(counts.squared_a) as squared_a
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    inner join views on counts.view_key = views.counted_view_key
    inner join view_users on views.counted_view_key = view_users.view_key and counts.user_key = view_users.user_key
    where views.has_several_histories
    group by views.view_key, views.is_twin, counts.user_key, counts.segment_key, counts.category_key
)

select
    view_key,
    user_key,
    segment_key,
    category_key,
    a,
    n,
    case when is_twin then b / m else b end as b,
    case when is_twin then 1 else m end as m,
    case when is_twin then e / m else e end as e,
    case when a > 0 then (b / m - a / n) / (a / n) end as bias_disparity,
    squared_a / n - (a / n) * (a / n) as taste_variance
from user_counts
