-- How much each algorithm showed each item to each group.
with

by_segment as (
    select
        slots.view_key,
        slots.cut_key,
        slots.segment_key,
        slots.item_key,
        sum(slots.amount * list_users.slot_scale) as amount
    from ({{ in_each_cut(ref('bias_audit', 'int_audit__slots')) }}) as slots
    inner join {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
        on {{ same(['view_key', 'cut_key', 'history_key', 'user_key'], 'slots', 'list_users') }}
    where slots.is_audited and {{ is_published('list_users.view_key') }}
    group by slots.view_key, slots.cut_key, slots.segment_key, slots.item_key
)

select
    {{ group_of('by_segment') }}, user_groups.experiment_key, by_segment.item_key,
    sum(by_segment.amount) as amount,
    sum(case when {{ is_own() }} then by_segment.amount end) as own_amount
from by_segment
{{ join_groups('by_segment') }}
{{ join_own('by_segment', 'segment_key') }}
group by {{ group_of('by_segment') }}, user_groups.experiment_key, by_segment.item_key
