-- How many users of each group chose each item, among those whom a system was not audited on.
with

unlisted_users as (
    select
        systems.system_key,
        members.experiment_key,
        members.user_key,
        members.segment_key
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
        on members.experiment = systems.experiment
    where
        systems.role = 'audited' and not exists (
            select 1 from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
            where list_users.system_key = systems.system_key and list_users.user_key = members.user_key
        )
),

by_segment as (
    select
        unlisted_users.system_key,
        unlisted_users.segment_key,
        interactions.item_key,
        count(*) as user_count
    from {{ ref('bias_audit', 'int_audit__kept_interactions') }} as interactions
    inner join unlisted_users on {{ same(['experiment_key', 'user_key'], 'interactions', 'unlisted_users') }}
    group by unlisted_users.system_key, unlisted_users.segment_key, interactions.item_key
)

select
    by_segment.system_key,
    user_groups.group_attribute,
    user_groups.user_group,
    by_segment.item_key,
    cast(sum(by_segment.user_count) as bigint) as user_count
from by_segment
inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
    on {{ same(['system_key', 'segment_key'], 'by_segment', 'user_groups') }}
group by by_segment.system_key, user_groups.group_attribute, user_groups.user_group, by_segment.item_key
