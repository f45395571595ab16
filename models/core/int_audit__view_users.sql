-- The sample: one row per view and user, with their histories added up.
with

users as (
    select
        view_key,
        user_key,
        segment_key,
        sum(n) as n,
        sum(m) as m,
        sum(slot_count) as slot_count,
        sum(list_count) as list_count,
        sum(list_amount) as list_amount
    from {{ ref('bias_audit', 'int_audit__list_users') }}
    group by view_key, user_key, segment_key
),

-- A twin can differ from its view only where slots are spread unevenly. Elsewhere it has no users.
uneven as (
    select view_key
    from users
    group by view_key
    having avg(m * m) > 1.05 * avg(m) * avg(m)
)

select * from users

union all
select
    twins.view_key,
    users.user_key,
    users.segment_key,
    users.n,
    1 as m,
    users.slot_count,
    users.list_count,
    users.list_amount / users.m as list_amount
from users
inner join uneven on users.view_key = uneven.view_key
inner join {{ ref('bias_audit', 'int_audit__views') }} as twins
    on users.view_key = twins.counted_view_key and twins.is_twin
