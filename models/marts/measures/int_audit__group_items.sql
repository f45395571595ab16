-- How many users of each group chose each item, and how much that counts.
with

-- There are many rows to add up, which is far quicker by a number than by a group's names.
numbered_groups as (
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
        sum(by_segment.member_amount) as amount,
        sum(case when by_segment.is_own then by_segment.member_amount end) as own_amount
    from {{ ref('bias_audit', 'int_audit__chosen_items') }} as by_segment
    {{ join_groups('by_segment', groups='numbered_groups') }}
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
    from numbered_groups
)

select
    group_names.*,
    by_group.item_key,
    by_group.user_count,
    by_group.amount,
    by_group.own_amount
from by_group
inner join group_names on by_group.group_key = group_names.group_key
