-- Each cell of an algorithm under each second reading, and what that says of its verdict. See docs/checks.md.
{% set group_and_category = ['group_attribute', 'user_group', 'category'] %}

with

readings as (
    select
        main.view_key,
        main.group_attribute,
        main.user_group,
        main.category,
        kinds.kind as reading,
        kinds.setting_value,
        kinds.setting_key || ': ' || kinds.setting_value as setting,
        other.user_count,
        other.excess_disparity,
        other.excess_ci_low,
        other.excess_ci_high,
        main.excess_disparity as main_excess_disparity,
        coalesce(other.excess_disparity, 0) - main.excess_disparity as shift,
        main.sum_e,
        kinds.setting_key is not null and {{ is_finding('main', 'settings') }}
        and other.user_count >= settings.min_group_size and coalesce(case
            when main.excess_disparity > 0 then other.excess_ci_high < main.excess_disparity / 2
            -- Nothing is owed of a category that nobody chose, where five users' worth was expected.
            when other.expected_count = 0 and main.excess_disparity < 0
                then other.user_count * main.expected_preference_ratio >= 5
            else other.excess_ci_low > main.excess_disparity / 2
        end, false) as doubts_a_finding,
        {{ is_finding('other', 'settings', kind='main') }}
        and abs(coalesce(other.excess_disparity, 1e100)) > settings.tolerance as shows_a_finding,
        kinds.guards_a_pass,
        coalesce(
            (
                abs(other.excess_disparity - main.excess_disparity) > settings.tolerance and (
                    other.excess_ci_low > {{ highest_excess('main', 'settings', times=5) }}
                    or other.excess_ci_high < {{ lowest_excess('main', 'settings', times=5) }}
                )
            )
            or (other.expected_count = 0 and other.user_count * main.expected_preference_ratio >= 5),
            false
        ) as is_far_out,
        {{ is_finding('main', 'settings') }}
        and coalesce(main.excess_disparity, 1) * coalesce(other.excess_disparity, 1) > 0 as is_found_already,
        -- A target is the team's own rule, on the slots as they chose to weigh them.
        not {{ is_target('main') }} as may_withhold,
        coalesce({{ is_inside('main') }}, false) or {{ is_within_drift('main', 'settings') }} as seems_fair,
        settings.tolerance
    from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as other
    inner join {{ ref('bias_audit', 'int_audit__readings') }} as kinds
        on {{ same(['experiment_key', 'kind'], 'other', 'kinds') }}
    inner join {{ ref('bias_audit', 'int_audit__cells') }} as main
        on other.parent_key = main.view_key and {{ same(group_and_category, 'other', 'main') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where kinds.kind != 'reversed_scores' and not kinds.leaves_rows_out
),

-- The top slots only block what seems fair, and a reading that the user did not ask for only what is far out.
guarded as (
    select
        *,
        shows_a_finding and may_withhold and (guards_a_pass or is_far_out) as may_block,
        not is_found_already and (seems_fair or is_far_out or reading = 'users_without_history') as is_unseen
    from readings
),

judged as (
    select
        own.*,
        algorithms.experiment,
        algorithms.algorithm,
        own.may_block and own.is_unseen as hides_a_finding,
        -- The finding is beyond the baseline's, and it is the reading that takes it there.
        own.may_block and algorithms.baseline_view_key is not null and coalesce(
            sign(own.excess_disparity) * (own.shift - baseline.shift) > own.tolerance and case
                when own.excess_disparity > 0 then own.excess_ci_low > baseline.excess_ci_high
                else own.excess_ci_high < baseline.excess_ci_low
            end,
            own.is_unseen
        ) as hides_a_change
    from guarded as own
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on own.view_key = algorithms.view_key
    left join readings as baseline
        on
            algorithms.baseline_view_key = baseline.view_key
            and {{ same(['reading'] + group_and_category, 'own', 'baseline') }}
)

select
    *,
    doubts_a_finding or (guards_a_pass and shows_a_finding and seems_fair) or hides_a_finding or hides_a_change
        as raises_caveat
from judged
