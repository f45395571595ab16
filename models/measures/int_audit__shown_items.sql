-- How often each audited system showed each item to each group.
with

by_segment as (
    select
        slots.system_key,
        slots.segment_key,
        slots.item_key,
        count(*) as slot_count
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
        on
            slots.system_key = list_users.system_key and slots.user_key = list_users.user_key
            and coalesce(slots.fold, -2) = coalesce(list_users.fold, -2)
    where slots.is_audited
    group by slots.system_key, slots.segment_key, slots.item_key
)

select
    user_groups.system_key,
    user_groups.group_attribute,
    user_groups.user_group,
    by_segment.item_key,
    cast(sum(by_segment.slot_count) as bigint) as slot_count
from by_segment
inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
    on
        by_segment.system_key = user_groups.system_key
        and by_segment.segment_key = user_groups.segment_key
where user_groups.role = 'audited'
group by user_groups.system_key, user_groups.group_attribute, user_groups.user_group, by_segment.item_key
