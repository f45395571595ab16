-- How many users of each group chose each item, and how much that counts.
with

-- There are many rows to add up, which is far quicker by a number than by a group's names.
user_groups as (
    select
        *,
        cast(dense_rank() over (order by experiment_key, group_attribute, user_group) as integer) as group_key
    from {{ ref('bias_audit', 'int_audit__groups') }}
),

by_group as (
    select
        user_groups.group_key,
        by_segment.item_key,
        cast(sum(by_segment.member_count) as bigint) as user_count,
        sum(by_segment.member_amount) as amount
    from {{ ref('bias_audit', 'int_audit__chosen_items') }} as by_segment
    inner join user_groups
        on
            by_segment.segment_key = user_groups.segment_key
            and {{ cut_offset('by_segment.view_key') }} = user_groups.key_offset
    where by_segment.member_count > 0
    group by user_groups.group_key, by_segment.item_key
),

group_names as (
    select distinct
        group_key,
        experiment,
        experiment_key,
        group_attribute,
        user_group
    from user_groups
)

select
    group_names.*,
    by_group.item_key,
    by_group.user_count,
    by_group.amount
from by_group
inner join group_names on by_group.group_key = group_names.group_key
