{{ config(materialized='view') }}

-- The table of counts with each user's folds added up, under the letters of docs/method.md.
with

pooled as (
    select
        counts.system_key,
        counts.user_key,
        counts.segment_key,
        counts.category_key,
        sum(counts.chosen) as a,
        max(list_users.user_chosen_total) as n,
        sum(counts.shown) as b,
        max(list_users.user_shown_total) as m,
        sum(counts.expected) as e
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    inner join {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
        on {{ same(['system_key', 'user_key', 'fold'], 'counts', 'list_users') }}
    where counts.fold is not null
    group by counts.system_key, counts.user_key, counts.segment_key, counts.category_key

    -- Lists without folds, which can be very many, need no second grouping.
    union all
    select
        system_key,
        user_key,
        segment_key,
        category_key,
        chosen as a,
        chosen_total as n,
        shown as b,
        shown_total as m,
        expected as e
    from {{ ref('bias_audit', 'int_audit__counts') }}
    where fold is null
)

select
    *,
    {{ ratio('b / m - a / n', 'a / n') }} as bias_disparity
from pooled
