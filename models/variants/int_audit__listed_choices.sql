-- The choices that are also in their user's lists, where no times say which came first, and such slots are a twentieth
-- of an algorithm's. With times, int_audit__followed_lists can tell.
with

choices as (
    select distinct
        experiment_key,
        user_key,
        item_key
    from {{ ref('bias_audit', 'int_audit__sampled_events') }}
),

slots as (
    select
        lists.view_key,
        lists.experiment_key,
        lists.user_key,
        lists.item_key,
        choices.item_key is not null as is_chosen,
        count(choices.item_key) over (partition by lists.view_key) as chosen_count,
        count(*) over (partition by lists.view_key) as slot_count
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }} as lists
    left join choices on {{ same(['experiment_key', 'user_key', 'item_key'], 'lists', 'choices') }}
    where
        lists.is_shown and lists.is_among_first and lists.history_key = lists.experiment_key and exists (
            select 1 from {{ ref('bias_audit', 'int_audit__input_summary') }} as inputs
            where inputs.input_name in ('interactions', 'served_lists') and inputs.timed_count = 0
        )
)

select distinct
    slots.view_key,
    slots.experiment_key,
    slots.user_key,
    slots.item_key,
    {{ ratio('slots.chosen_count', 'slots.slot_count') }} as listed_share
from slots
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where slots.is_chosen and 20 * slots.chosen_count >= slots.slot_count and slots.chosen_count >= settings.min_group_size
