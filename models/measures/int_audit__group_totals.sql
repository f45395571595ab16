-- The sums that do not depend on the category, over every user of the group who got a list.
with

by_segment as (
    select
        system_key,
        segment_key,
        count(*) as user_count,
        sum(list_count) as list_count,
        sum(input_total) as n,
        sum(slot_total) as m,
        sum(input_total * input_total) as sum_nn,
        sum(slot_total * input_total) as sum_mn,
        sum(slot_total * slot_total) as sum_mm
    from {{ ref('bias_audit', 'int_audit__user_totals') }}
    group by system_key, segment_key
)

select
    by_segment.system_key,
    user_groups.experiment,
    user_groups.group_attribute,
    user_groups.user_group,
    cast(sum(by_segment.user_count) as bigint) as user_count,
    sum(by_segment.list_count) as list_count,
    sum(by_segment.n) as n,
    sum(by_segment.m) as m,
    sum(by_segment.sum_nn) as sum_nn,
    sum(by_segment.sum_mn) as sum_mn,
    sum(by_segment.sum_mm) as sum_mm
from by_segment
inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
    on
        by_segment.system_key = user_groups.system_key
        and by_segment.segment_key = user_groups.segment_key
group by by_segment.system_key, user_groups.experiment, user_groups.group_attribute, user_groups.user_group
