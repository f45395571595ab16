-- The cells where leaving doubtful rows out would make or unmake a finding. Fewer rows always give another figure, so
-- the move must be large, and beyond chance. See docs/checks.md.
{% set shift = 'other.excess_disparity - main.excess_disparity' %}

with

scored as (
    select
        algorithms.experiment,
        main.view_key,
        main.group_attribute,
        main.user_group,
        main.category,
        main.sum_e,
        readings.experiment_key,
        readings.kind as caveat,
        readings.place,
        main.excess_disparity as main_excess_disparity,
        other.excess_disparity,
        coalesce(abs({{ shift }}), 1) as distance,
        case
            -- Nobody is left who chose it, where five users' worth was expected.
            when other.expected_count = 0 and other.user_count * main.expected_preference_ratio >= 5 then 10
            else 1.9599640 * {{ ratio(
                shift,
                'other.excess_disparity - case when ' ~ shift ~ ' > 0 then other.excess_ci_low else other.excess_ci_high end'
            ) }}
        end as z,
        case when readings.kind = 'unmatched_titles' then 1 else 2 end * settings.tolerance as least_distance,
        {{ is_finding('main', 'settings') }} as is_found,
        {{ is_finding('other', 'settings', kind='main') }} and not (
            {{ is_finding('main', 'settings') }}
            and coalesce(main.excess_disparity, 1) * coalesce(other.excess_disparity, 1) > 0
        ) as makes_a_finding,
        {{ is_finding('main', 'settings') }} and other.user_count >= settings.min_group_size and coalesce(
            {{ is_fair('other.excess_disparity', 'main') }} or other.excess_disparity * main.excess_disparity < 0, false
        ) as unmakes_a_finding
    from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as other
    inner join {{ ref('bias_audit', 'int_audit__variants') }} as variants on other.view_key = variants.view_key
    inner join {{ ref('bias_audit', 'int_audit__readings') }} as readings
        on {{ same(['experiment_key', 'kind', 'place'], 'variants', 'readings') }} and readings.leaves_rows_out
    inner join {{ ref('bias_audit', 'int_audit__cells') }} as main
        on
            other.parent_key = main.view_key
            and {{ same(['group_attribute', 'user_group', 'category'], 'other', 'main') }}
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on main.view_key = algorithms.view_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

tested as (
    {{ with_normal_p_values('scored') }}
),

adjusted as (
    {{ with_q_values('tested') }}
),

kinds as (
    select
        experiment_key,
        place,
        is_likely,
        sum(share) as share
    from {{ ref('bias_audit', 'int_audit__doubtful_kinds') }}
    where is_left_out
    group by experiment_key, place, is_likely
),

listed as (
    select distinct
        view_key,
        listed_share
    from {{ ref('bias_audit', 'int_audit__listed_choices') }}
),

turned as (
    select
        adjusted.*,
        case adjusted.caveat
            when 'mixed_events' then kinds.share
            when 'history_follows_lists' then listed.listed_share
            else adjusted.distance
        end as measured,
        coalesce(kinds.is_likely, false) as is_likely,
        {{ count_if('kinds.share is not null') }} over (partition by adjusted.view_key) > 0 as has_mixed_events
    from adjusted
    left join kinds on {{ same(['experiment_key', 'place'], 'adjusted', 'kinds') }}
    left join listed on adjusted.view_key = listed.view_key
    where
        adjusted.is_beyond_chance and adjusted.distance >= adjusted.least_distance
        and (adjusted.makes_a_finding or adjusted.unmakes_a_finding)
)

select
    *,
    -- A caveat is told by the rows that are likeliest to be no choice, then by what it hides, and then
    -- by the cell that moves most.
    row_number() over (
        partition by view_key, caveat
        order by
            is_likely desc, makes_a_finding desc, place asc, floor(1e6 * sum_e * distance + 0.5) desc,
            {{ bytewise('group_attribute || user_group || category') }} asc
    ) = 1 as is_told
from turned
-- Impressions in a history are also items of its lists, and are told once.
where caveat != 'history_follows_lists' or not (measured is null or is_found or has_mixed_events)
