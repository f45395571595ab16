-- How much each audited system showed each item to each group.
with

by_segment as (
    select
        slots.system_key,
        slots.segment_key,
        slots.item_key,
        sum(slots.amount * list_users.slot_scale) as amount
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
        on {{ same_user_and_fold('slots', 'list_users') }}
    where slots.is_audited
    group by slots.system_key, slots.segment_key, slots.item_key
)

select
    {{ group_key() }},
    by_segment.item_key,
    sum(by_segment.amount) as amount
from by_segment
{{ join_groups('by_segment') }}
where systems.role in ('audited', 'seed')
group by {{ group_key() }}, by_segment.item_key
