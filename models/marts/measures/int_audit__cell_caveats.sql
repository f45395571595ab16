-- The caveats that bear on each cell of an algorithm. See docs/caveats.md.
{% set cell = 'cells.view_key, cells.group_attribute, cells.user_group, cells.category' %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

estimates as (select * from {{ ref('bias_audit', 'int_audit__estimates') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

cells as (
    select estimates.*
    from estimates
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on estimates.view_key = algorithms.view_key
    where estimates.basis = 'group'
),

-- Their categories are not known, so they could belong to any. That matters only for a taxonomy of items.
unknown_items as (
    select
        cells.view_key,
        greatest(cells.input_preference_ratio, cells.output_preference_ratio) as measured
    from cells
    where
        cells.group_attribute = 'all' and cells.category_key in (
            select weights.category_key from {{ ref('bias_audit', 'int_audit__catalog') }} as weights
            inner join items on weights.item_key = items.item_key
            where not items.is_in_catalog and weights.category = '(unknown)'
        )
),

unknown_users as (
    select
        view_users.view_key,
        {{ ratio(count_if('not users.is_described'), 'count(*)') }} as measured
    from {{ ref('bias_audit', 'int_audit__view_users') }} as view_users
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on view_users.user_key = users.user_key
    group by view_users.view_key
),

-- An item counts once in a list, so a category fills no more slots than it has items.
full_categories as (
    select
        {{ cell }},
        weights.category_item_count
    from cells
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on cells.category_key = weights.category_key and weights.is_first_item
    cross join settings
    where
        cells.category_user_count >= settings.min_group_size and cells.excess_disparity < -settings.tolerance
        and cells.list_count * weights.category_weight / cells.slot_count
        < cells.expected_preference_ratio * (1 - settings.tolerance)
)

select
    {{ cell }},
    logs.caveat,
    logs.measured,
    true as can_hide
from cells
inner join {{ ref('bias_audit', 'int_audit__log_caveats') }} as logs on cells.view_key = logs.view_key

union all
select
    {{ cell }},
    'unknown_items' as caveat,
    unknown_items.measured,
    true as can_hide
from cells
inner join unknown_items on cells.view_key = unknown_items.view_key
where unknown_items.measured >= 0.05

union all
select
    {{ cell }},
    'unknown_users' as caveat,
    unknown_users.measured,
    false as can_hide
from cells
inner join unknown_users on cells.view_key = unknown_users.view_key
where unknown_users.measured >= 0.1 and cells.user_group like '%(unknown)%'

-- The slots that a full category cannot take go to the others.
union all
select
    {{ cell }},
    'small_category' as caveat,
    {{ as_float('min(full_categories.category_item_count)') }} as measured,
    false as can_hide
from cells
inner join full_categories on {{ same_group('cells', 'full_categories') }}
where cells.category = full_categories.category or cells.excess_disparity > 0
group by {{ cell }}

union all
select
    {{ cell }},
    'heavy_users' as caveat,
    abs(once.excess_disparity - cells.excess_disparity) as measured,
    abs(once.excess_disparity) > settings.tolerance as can_hide
from cells
inner join {{ ref('bias_audit', 'int_audit__views') }} as twins
    on cells.view_key = twins.counted_view_key and twins.is_twin
inner join estimates as once
    on
        twins.view_key = once.view_key
        and {{ same(['basis', 'group_attribute', 'user_group', 'category'], 'cells', 'once') }}
cross join settings
where
    cells.category_user_count >= settings.min_group_size
    and abs(once.excess_disparity - cells.excess_disparity) > settings.tolerance / 2
    and case
        when {{ is_finding('cells', 'settings') }}
            then sign(cells.excess_disparity) * once.excess_disparity <= settings.tolerance
        when {{ is_calibrated('cells', 'settings') }}
            then
                abs(once.excess_disparity) > settings.tolerance
                and cells.excess_disparity not between once.excess_ci_low and once.excess_ci_high
        else
            {{ is_finding('once', 'settings') }}
            and abs(once.excess_disparity - cells.excess_disparity) > settings.tolerance
    end
