-- How many users of each group chose each item, and how much that counts.
with

by_segment as (
    select
        choices.experiment_key,
        members.segment_key,
        choices.item_key,
        count(*) as user_count,
        sum(choices.amount) as amount
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'choices', 'members') }}
    group by choices.experiment_key, members.segment_key, choices.item_key
)

select
    user_groups.experiment,
    user_groups.experiment_key,
    user_groups.group_attribute,
    user_groups.user_group,
    by_segment.item_key,
    cast(sum(by_segment.user_count) as bigint) as user_count,
    sum(by_segment.amount) as amount
from by_segment
inner join {{ ref('bias_audit', 'int_audit__groups') }} as user_groups
    on {{ same(['experiment_key', 'segment_key'], 'by_segment', 'user_groups') }}
group by
    user_groups.experiment, user_groups.experiment_key, user_groups.group_attribute, user_groups.user_group,
    by_segment.item_key
