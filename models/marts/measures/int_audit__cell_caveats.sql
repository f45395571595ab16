-- The caveats that bear on each cell of an algorithm. See docs/checks.md.
{% set cell = 'cells.view_key, cells.group_attribute, cells.user_group, cells.category' %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

cells as (
    select estimates.*
    from {{ ref('bias_audit', 'int_audit__cells') }} as estimates
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on estimates.view_key = algorithms.view_key
),

account as (
    select * from {{ ref('bias_audit', 'int_audit__account') }}
    where group_attribute = 'all'
),

lost_slots as (select * from {{ ref('bias_audit', 'int_audit__lost_slots') }}),

turned as (select * from {{ ref('bias_audit', 'int_audit__turned_cells') }}),

-- These bear on a whole algorithm.
view_caveats as (
    select
        *,
        true as can_hide
    from {{ ref('bias_audit', 'int_audit__log_caveats') }}

    union all
    select
        view_key,
        caveat,
        measured,
        true as can_hide
    from turned
    where caveat = 'mixed_events' and is_told

    -- Fixed shares have no history to read in another way, but bands of popularity are made from one.
    union all
    select
        algorithms.view_key,
        'mixed_events' as caveat,
        sum(kinds.share) as measured,
        true as can_hide
    from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on algorithms.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__doubtful_kinds') }} as kinds
        on algorithms.experiment_key = kinds.experiment_key and kinds.is_told_of_bands and kinds.is_left_out
    where experiments.yardstick != 'history' and experiments.category_by = 'popularity'
    group by algorithms.view_key

    -- Their categories are not known, so they could belong to any. That matters only for a taxonomy of items.
    union all
    select
        view_key,
        'unknown_items' as caveat,
        greatest(input_preference_ratio, output_preference_ratio) as measured,
        true as can_hide
    from cells
    where
        group_attribute = 'all' and greatest(input_preference_ratio, output_preference_ratio) >= 0.05
        and category_key in (
            select weights.category_key from {{ ref('bias_audit', 'int_audit__catalog') }} as weights
            inner join {{ ref('bias_audit', 'int_audit__items') }} as items on weights.item_key = items.item_key
            where not items.is_in_catalog and weights.category = '(unknown)'
        )

    -- Leaving (unknown) out does not say what those slots held. Titles have a caveat of their own.
    union all
    select
        view_key,
        'unknown_items' as caveat,
        {{ ratio('unknown_count', 'slot_count') }} as measured,
        true as can_hide
    from (
        select
            account.view_key,
            account.unknown_item_slot_count - coalesce(lost_slots.invented_count + lost_slots.ambiguous_count, 0)
                as unknown_count,
            {{ shown_slots('account') }} - account.no_history_slot_count - account.outside_cohort_slot_count
                as slot_count
        from account
        left join lost_slots on {{ same_group('account', 'lost_slots') }}
    ) as of_members
    where unknown_count > 0 and 20 * unknown_count >= slot_count

    union all
    select
        view_users.view_key,
        'unknown_users' as caveat,
        {{ ratio(count_if('not users.is_described'), 'count(*)') }} as measured,
        false as can_hide
    from {{ ref('bias_audit', 'int_audit__view_users') }} as view_users
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on view_users.user_key = users.user_key
    where view_users.cut_key = 0 and view_users.view_key in (select cells.view_key from cells)
    group by view_users.view_key
    having 10 * {{ count_if('not users.is_described') }} >= count(*)
),

-- How far a cell's share would move if every unmatched title meant an item of its category, or none did.
bounded as (
    select
        cells.*,
        lost_slots.unmatched_share,
        lost_slots.unmatched_share * (1 - cells.output_preference_ratio) as rise,
        lost_slots.unmatched_share * cells.output_preference_ratio as fall,
        cells.output_preference_ratio - cells.expected_preference_ratio as change,
        {% for side, end in {'rise': 'cells.fair_high', 'fall': '-cells.fair_low'}.items() %}
            coalesce({{ end }}, 0) * cells.expected_preference_ratio as fair_{{ side }},
            greatest(coalesce({{ end }}, 0) * cells.expected_preference_ratio, {{ least_change('cells', 'settings') }})
                as least_{{ side }},
        {% endfor %}
        {{ is_finding('cells', 'settings') }} as is_finding
    from cells
    inner join lost_slots on {{ same_group('cells', 'lost_slots') }} and lost_slots.unmatched_share > 0
    cross join settings
    where cells.category_user_count >= settings.min_group_size
),

raised as (
    select
        {{ cell }},
        view_caveats.caveat,
        view_caveats.measured,
        view_caveats.can_hide
    from cells
    inner join view_caveats on cells.view_key = view_caveats.view_key
    where view_caveats.caveat != 'unknown_users' or (cells.user_group like '%(unknown)%' and not cells.is_cut)

    union all
    select
        {{ cell }},
        stock.caveat,
        stock.measured,
        true as can_hide
    from cells
    inner join {{ ref('bias_audit', 'int_audit__stock_caveats') }} as stock
        on cells.view_key = stock.view_key and coalesce(cells.category = stock.category, true)
    where stock.can_hide

    union all
    select
        {{ cell }},
        'unmatched_titles' as caveat,
        cells.unmatched_share as measured,
        true as can_hide
    from bounded as cells
    where
        cells.unmatched_share >= 0.2 or case
            when not cells.is_finding
                then
                    (
                        cells.yardstick != 'at_least'
                        and cells.rise > cells.least_rise / 2 and cells.change + cells.rise > cells.least_rise
                    ) or (
                        cells.yardstick != 'at_most'
                        and cells.fall > cells.least_fall / 2 and cells.fall - cells.change > cells.least_fall
                    )
            when cells.change > 0 then cells.fall > cells.fair_rise / 2 and cells.change - cells.fall <= cells.fair_rise
            else cells.rise > cells.fair_fall / 2 and -cells.change - cells.rise <= cells.fair_fall
        end

    -- Without times, a history that follows the lists looks like people who buy an item again, so it is only told.
    union all
    select
        {{ cell }},
        cells.caveat,
        cells.measured,
        cells.caveat = 'unmatched_titles' as can_hide
    from turned as cells
    where cells.caveat != 'mixed_events'

    union all
    select
        {{ cell }},
        'left_out_slots' as caveat,
        cells.measured,
        cells.can_hide
    from {{ ref('bias_audit', 'int_audit__ceilings') }} as cells

    -- The slots that a full category cannot take go to the others.
    union all
    select
        {{ cell }},
        'small_category' as caveat,
        {{ as_float('min(small.category_item_count)') }} as measured,
        false as can_hide
    from cells
    inner join {{ ref('bias_audit', 'int_audit__small_categories') }} as small on {{ same_group('cells', 'small') }}
    where cells.category = small.category or cells.excess_disparity > 0
    group by {{ cell }}

    union all
    select
        {{ cell }},
        'heavy_users' as caveat,
        cells.measured,
        cells.can_hide
    from {{ ref('bias_audit', 'int_audit__swayed_cells') }} as cells

    -- Tastes that were picked for being extreme are less so in truth, so fair lists lean towards everyone's.
    union all
    select
        {{ cell }},
        'groups_from_history' as caveat,
        derived.close_share as measured,
        false as can_hide
    from cells
    inner join {{ ref('bias_audit', 'int_audit__derived_attributes') }} as derived
        on {{ same(['experiment_key', 'group_attribute'], 'cells', 'derived') }}
    inner join cells as everyone
        on {{ same(['view_key', 'category_key'], 'cells', 'everyone') }} and everyone.group_attribute = 'all'
    cross join settings
    where
        {{ is_finding('cells', 'settings') }}
        and (cells.output_preference_ratio > cells.expected_preference_ratio)
        = (everyone.expected_preference_ratio > cells.expected_preference_ratio)
)

select
    *,
    can_hide as can_hide_a_change
from raised

-- What a reading shows in both arms alike is no change.
union all
select
    {{ cell }},
    cells.reading as caveat,
    case
        when cells.reading != 'users_without_history' then abs(cells.shift)
        else {{ ratio('account.no_history_slot_count', shown_slots('account')) }}
    end as measured,
    cells.hides_a_finding as can_hide,
    cells.hides_a_change as can_hide_a_change
from {{ ref('bias_audit', 'int_audit__read_cells') }} as cells
inner join account on cells.view_key = account.view_key
where cells.raises_caveat
