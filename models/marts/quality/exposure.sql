with

shown as (
    select
        shown_items.*,
        items.category_count,
        coalesce(popularity.user_count, 0) as popularity,
        row_number() over (
            partition by shown_items.system_key, shown_items.group_attribute, shown_items.user_group
            order by shown_items.slot_count desc, shown_items.item_key asc
        ) as place
    from {{ ref('bias_audit', 'int_audit__shown_items') }} as shown_items
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
        on shown_items.system_key = systems.system_key
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
        on systems.experiment = items.experiment and shown_items.item_key = items.item_key
    left join {{ ref('bias_audit', 'int_audit__group_items') }} as popularity
        on
            systems.experiment = popularity.experiment and shown_items.item_key = popularity.item_key
            and popularity.group_attribute = 'all'
),

shown_sums as (
    select
        system_key,
        group_attribute,
        user_group,
        count(*) as item_count,
        sum(slot_count) as slot_count,
        {{ ratio('sum(slot_count * place)', 'sum(slot_count)') }} as mean_place,
        sum({{ as_float('slot_count') }} * popularity) as popularity_sum,
        sum(slot_count * category_count) as category_sum
    from shown
    group by system_key, group_attribute, user_group
),

segment_slots as (
    select
        system_key,
        segment_key,
        count(*) as slot_count,
        {{ count_if('is_audited') }} as audited_count
    from {{ ref('bias_audit', 'int_audit__slots') }}
    group by system_key, segment_key
),

group_slots as (
    select
        user_groups.system_key,
        user_groups.experiment,
        user_groups.algorithm,
        user_groups.group_attribute,
        user_groups.user_group,
        {{ ratio('sum(segment_slots.audited_count)', 'sum(segment_slots.slot_count)') }}
            as audited_slot_share,
        sum(expected.popularity_sum) as expected_popularity_sum
    from segment_slots
    inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
        on {{ same(['system_key', 'segment_key'], 'segment_slots', 'user_groups') }}
    left join {{ ref('bias_audit', 'int_audit__expected_popularity') }} as expected
        on {{ same(['system_key', 'segment_key'], 'segment_slots', 'expected') }}
    where user_groups.role = 'audited'
    group by
        user_groups.system_key, user_groups.experiment, user_groups.algorithm,
        user_groups.group_attribute, user_groups.user_group
)

select
    group_slots.experiment,
    group_slots.algorithm,
    group_slots.group_attribute,
    group_slots.user_group,
    coalesce(totals.user_count, 0) as user_count,
    {{ ratio('coalesce(shown_sums.item_count, 0)', 'cohorts.catalog_item_count') }} as coverage_share,
    -- Over the whole catalogue, so items that were never shown count as zeros.
    1 - {{ ratio('2 * shown_sums.mean_place - 1', 'cohorts.catalog_item_count') }} as gini,
    {{ ratio('shown_sums.popularity_sum', 'group_slots.expected_popularity_sum') }} - 1
        as popularity_lift,
    {{ ratio('shown_sums.category_sum', 'shown_sums.slot_count') }} as categories_per_item,
    group_slots.audited_slot_share
from group_slots
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
    on {{ same(['experiment', 'group_attribute', 'user_group'], 'group_slots', 'cohorts') }}
left join shown_sums on {{ same_group('group_slots', 'shown_sums') }}
left join {{ ref('bias_audit', 'int_audit__group_totals') }} as totals
    on {{ same_group('group_slots', 'totals') }}
