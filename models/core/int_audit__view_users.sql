-- The sample: one row per view and user, with their histories added up.
with

users as (
    select
        list_users.view_key,
        list_users.user_key,
        list_users.segment_key,
        list_users.audience_key,
        sum(list_users.n) as n,
        -- A user's several histories overlap, and together they are the whole one.
        case when count(*) = 1 then max(list_users.effective_n) else max(members.effective_pair_count) end
            as effective_n,
        sum(list_users.m) as m,
        sum(list_users.slot_count) as slot_count,
        sum(list_users.list_count) as list_count,
        sum(list_users.list_amount) as list_amount
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'list_users', 'members') }}
    group by list_users.view_key, list_users.user_key, list_users.segment_key, list_users.audience_key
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
    users.audience_key,
    users.n,
    users.effective_n,
    1 as m,
    users.slot_count,
    users.list_count,
    users.list_amount / users.m as list_amount
from users
inner join uneven on users.view_key = uneven.view_key
inner join {{ ref('bias_audit', 'int_audit__views') }} as twins
    on users.view_key = twins.counted_view_key and twins.is_twin
