-- P - E, where P is what a group would get if its lists kept their mix of ten popularity bands but,
-- within each band, had the category mix of the group's history.
{% set one_group = 'system_key, group_attribute, user_group' %}
{% set items_group = 'items.system_key, items.group_attribute, items.user_group' %}

with

list_users as (
    select list_users.*
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on list_users.system_key = systems.system_key
    where systems.role = 'audited'
),

everyones_items as (
    select * from {{ ref('bias_audit', 'int_audit__group_items') }}
    where group_attribute = 'all'
),

bands as (
    {{ popularity_bands('everyones_items') }}
),

-- A user's choices count m / n each, in every fold that does not hold them out.
scales as (
    select
        system_key,
        experiment_key,
        user_key,
        segment_key,
        sum(shown_total / chosen_total) as scale
    from list_users
    group by system_key, experiment_key, user_key, segment_key
),

by_segment as (
    select
        scales.system_key,
        scales.segment_key,
        choices.item_key,
        sum(choices.amount * scales.scale) as amount
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join scales on {{ same(['experiment_key', 'user_key'], 'choices', 'scales') }}
    group by scales.system_key, scales.segment_key, choices.item_key
    union all
    select
        list_users.system_key,
        list_users.segment_key,
        held_out.item_key,
        -sum(held_out.amount * list_users.shown_total / list_users.chosen_total) as amount
    from {{ ref('bias_audit', 'int_audit__held_out') }} as held_out
    inner join list_users on {{ same(['experiment_key', 'fold', 'user_key'], 'held_out', 'list_users') }}
    group by list_users.system_key, list_users.segment_key, held_out.item_key
),

chosen as (
    select
        {{ group_key() }},
        bands.tenth,
        weights.category_key,
        sum(by_segment.amount * weights.weight) as amount,
        sum(sum(case when weights.is_first_row then by_segment.amount else 0 end))
            over (partition by {{ group_key() }}, bands.tenth) as band_amount
    from by_segment
    {{ join_groups('by_segment') }}
    inner join bands on systems.experiment_key = bands.experiment_key and by_segment.item_key = bands.item_key
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], 'bands', 'weights') }}
    group by {{ group_key() }}, bands.tenth, weights.category_key
),

shown as (
    select
        {{ items_group }},
        coalesce(bands.tenth, 10) as tenth,
        {{ ratio('sum(items.amount)', 'sum(sum(items.amount)) over (partition by ' ~ items_group ~ ')') }} as slot_share
    from {{ ref('bias_audit', 'int_audit__shown_items') }} as items
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on items.system_key = systems.system_key
    left join bands on systems.experiment_key = bands.experiment_key and items.item_key = bands.item_key
    group by {{ items_group }}, coalesce(bands.tenth, 10)
),

-- A band in which the group chose nothing has no mix of its own, so it explains nothing.
mixes as (
    select
        chosen.*,
        shown.slot_share
    from chosen
    inner join shown on {{ same_group('chosen', 'shown') }} and chosen.tenth = shown.tenth
    where chosen.band_amount > 1e-9
),

explained as (
    select
        {{ one_group }},
        sum(slot_share) as slot_share
    from (select distinct {{ one_group }}, tenth, slot_share from mixes) as met_bands
    group by {{ one_group }}
)

select
    cells.system_key,
    cells.group_attribute,
    cells.user_group,
    cells.category_key,
    coalesce(sum(mixes.slot_share * mixes.amount / mixes.band_amount), 0)
    - coalesce(explained.slot_share, 0) * cells.expected_preference_ratio as popularity_part
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
left join explained on {{ same_group('cells', 'explained') }}
left join mixes on {{ same_group('cells', 'mixes') }} and cells.category_key = mixes.category_key
where cells.basis = 'group'
group by
    cells.system_key, cells.group_attribute, cells.user_group, cells.category_key,
    explained.slot_share, cells.expected_preference_ratio
