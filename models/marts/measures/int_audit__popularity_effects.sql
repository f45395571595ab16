-- P - E, where P is what a group would get if its lists kept their mix of ten popularity bands but,
-- within each band, had the category mix of the group's history. That mix and E are the sampled users'.
{% set one_group = 'view_key, group_attribute, user_group' %}
{% set items_group = 'items.view_key, items.group_attribute, items.user_group' %}

with

chosen as (
    select
        {{ group_of('histories') }},
        histories.tenth,
        histories.category_key,
        sum(histories.amount) as amount,
        sum(sum(histories.item_amount)) over (partition by {{ group_of('histories') }}, histories.tenth)
            as band_amount,
        sum(sum(histories.item_amount)) over (partition by {{ group_of('histories') }}) as whole_amount
    from {{ ref('bias_audit', 'int_audit__history_bands') }} as histories
    {{ join_groups('histories') }}
    group by {{ group_of('histories') }}, histories.tenth, histories.category_key
),

expected as (
    select
        {{ one_group }},
        category_key,
        {{ ratio('sum(amount)', 'max(whole_amount)') }} as share
    from chosen
    group by {{ one_group }}, category_key
),

shown as (
    select
        {{ items_group }},
        coalesce(bands.tenth, 10) as tenth,
        sum(items.amount) as amount,
        sum(case when bands.tenth is null and dates.is_new is not false then items.amount else 0 end) as new_amount,
        {{ ratio('sum(items.amount)', 'sum(sum(items.amount)) over (partition by ' ~ items_group ~ ')') }} as slot_share
    from {{ ref('bias_audit', 'int_audit__shown_items') }} as items
    left join {{ ref('bias_audit', 'int_audit__popularity') }} as bands
        on {{ same(['experiment_key', 'item_key'], 'items', 'bands') }}
    left join {{ ref('bias_audit', 'int_audit__item_dates') }} as dates
        on {{ same(['experiment_key', 'item_key'], 'items', 'dates') }}
    group by {{ items_group }}, coalesce(bands.tenth, 10)
),

-- An item that nobody chose may be too new to have been chosen, and then its popularity is not known.
too_new as (
    select view_key from shown
    where group_attribute = 'all'
    group by view_key
    having sum(new_amount) >= {{ many_new_items() }} * sum(amount)
),

-- A band in which the group chose nothing has no mix of its own, so it explains nothing.
mixes as (
    select
        chosen.*,
        shown.slot_share
    from chosen
    inner join shown on {{ same_group('chosen', 'shown') }} and chosen.tenth = shown.tenth
    where chosen.band_amount > 0
),

explained as (
    select
        {{ one_group }},
        sum(slot_share) as slot_share
    from (select distinct {{ one_group }}, tenth, slot_share from mixes) as met_bands
    group by {{ one_group }}
)

select
    cells.view_key,
    cells.group_attribute,
    cells.user_group,
    cells.category_key,
    case
        when count(too_new.view_key) = 0 then
            coalesce(sum(mixes.slot_share * mixes.amount / mixes.band_amount), 0)
            - coalesce(explained.slot_share * expected.share, 0)
    end as popularity_part
from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
left join explained on {{ same_group('cells', 'explained') }}
left join mixes on {{ same_group('cells', 'mixes') }} and cells.category_key = mixes.category_key
left join expected on {{ same_group('cells', 'expected') }} and cells.category_key = expected.category_key
left join too_new on cells.view_key = too_new.view_key
where cells.basis = 'group' and cells.yardstick = 'history'
group by
    cells.view_key, cells.group_attribute, cells.user_group, cells.category_key,
    explained.slot_share, expected.share
