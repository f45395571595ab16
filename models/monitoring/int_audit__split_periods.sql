-- When each hidden split that heads a problem began. The search of days knows only the named groups.
{% set is_dated = "is_subject and found_as = 'hidden_split' and share_change is not null" %}

with

splits as (
    select
        slices.*,
        members.story_id
    from {{ ref('bias_audit', 'int_audit__story_members') }} as members
    inner join {{ ref('bias_audit', 'int_audit__slices') }} as slices on {{ same_mart_cell('members', 'slices') }}
    where {{ 'false' if is_empty('int_audit__story_members', is_dated) else is_dated }}
),

slots as (
    select
        splits.story_id,
        splits.category_key,
        slots.experiment_key,
        slots.user_key,
        slots.item_key,
        cast(slots.served_at as date) as served_on,
        slots.amount * users.slot_scale as amount,
        coalesce(
            counts.e / counts.m, case when splits.yardstick = 'history' then 0 else splits.expected_preference_ratio end
        ) as expected_share
    from splits
    inner join {{ ref('bias_audit', 'int_audit__searched_groups') }} as members
        on
            splits.experiment_key = members.experiment_key and splits.searched_attribute = members.group_attribute
            and splits.searched_group = members.user_group
    inner join {{ ref('bias_audit', 'int_audit__variant_slots') }} as slots
        on splits.slice_key = slots.view_key and members.segment_key = slots.segment_key
    inner join {{ ref('bias_audit', 'int_audit__variant_list_users') }} as users
        on {{ same(['view_key', 'history_key', 'user_key'], 'slots', 'users') }} and users.cut_key = 0
    left join {{ ref('bias_audit', 'int_audit__variant_counts') }} as counts
        on
            {{ same(['view_key', 'cut_key', 'user_key'], 'users', 'counts') }}
            and splits.category_key = counts.category_key
    where slots.is_audited and slots.served_at is not null
),

visits as (
    select
        story_id,
        served_on,
        sum(b) as b,
        sum(e) as e
    from (
        select
            story_id,
            served_on,
            user_key,
            0 as b,
            amount * expected_share as e
        from slots
        union all
        select
            slots.story_id,
            slots.served_on,
            slots.user_key,
            slots.amount * weights.weight as b,
            0 as e
        from slots
        {{ join_categories('slots') }}
        where slots.category_key = weights.category_key
    ) as both_sides
    group by story_id, served_on, user_key
),

days as (
    select
        story_id,
        served_on,
        sum(b) as sum_b,
        sum(e) as sum_e,
        sum(b * b) as sum_bb,
        sum(b * e) as sum_be,
        sum(e * e) as sum_ee
    from visits
    group by story_id, served_on
)

select periods.*
from ({{ periods_of('days', ['story_id']) }}) as periods
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where periods.p_value < 0.01 and abs(periods.excess_within - periods.excess_outside) > settings.tolerance
