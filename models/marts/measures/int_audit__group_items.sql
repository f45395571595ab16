-- How many users of each group chose each item, and how much that counts. A sample would miss the rare items.
with

by_segment as (
    select
        members.cut_key,
        members.segment_key,
        choices.item_key,
        bool_or({{ is_own() }}) as is_own,
        count(*) as user_count,
        sum(choices.amount) as amount
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join {{ ref('bias_audit', 'int_audit__memberships') }} as members
        on {{ same(['experiment_key', 'user_key'], 'choices', 'members') }}
    {{ join_own('choices') }}
    group by members.cut_key, members.segment_key, choices.item_key
),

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
        cast(sum(by_segment.user_count) as bigint) as user_count,
        sum(by_segment.amount) as amount,
        sum(case when by_segment.is_own then by_segment.amount end) as own_amount
    from by_segment
    {{ join_groups('by_segment', groups='numbered_groups') }}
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
