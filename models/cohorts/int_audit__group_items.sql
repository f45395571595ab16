-- How many users of each group chose each item.
with

by_segment as (
    select
        experiment_key,
        segment_key,
        item_key,
        count(*) as user_count
    from {{ ref('bias_audit', 'int_audit__cohort_interactions') }}
    group by experiment_key, segment_key, item_key
)

select
    user_groups.experiment,
    user_groups.group_attribute,
    user_groups.user_group,
    by_segment.item_key,
    cast(sum(by_segment.user_count) as bigint) as user_count
from by_segment
inner join {{ ref('bias_audit', 'int_audit__groups') }} as user_groups
    on
        by_segment.experiment_key = user_groups.experiment_key
        and by_segment.segment_key = user_groups.segment_key
group by user_groups.experiment, user_groups.group_attribute, user_groups.user_group, by_segment.item_key
