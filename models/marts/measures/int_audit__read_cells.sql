-- Each cell of an algorithm under each second reading, and what that says of its verdict. See docs/caveats.md.
{% set group_and_category = ['group_attribute', 'user_group', 'category_key'] %}

with

cells as (
    select * from {{ ref('bias_audit', 'int_audit__estimates') }}
    where basis = 'group'
),

readings as (
    select
        views.main_view_key,
        views.reading,
        views.setting,
        views.guards_a_pass,
        cells.*
    from cells
    inner join {{ ref('bias_audit', 'int_audit__side_views') }} as views on cells.view_key = views.view_key
    where views.setting is not null
)

select
    main.view_key,
    main.group_attribute,
    main.user_group,
    main.category,
    algorithms.experiment,
    algorithms.algorithm,
    readings.reading,
    readings.setting,
    readings.user_count,
    readings.excess_disparity,
    readings.excess_ci_low,
    readings.excess_ci_high,
    main.excess_disparity as main_excess_disparity,
    main.sum_e * abs(coalesce(readings.excess_disparity, 0) - main.excess_disparity) as moved_amount,
    {{ is_finding('main', 'settings') }} and readings.user_count >= settings.min_group_size and coalesce(case
        when main.excess_disparity > 0 then readings.excess_ci_high < main.excess_disparity / 2
        -- Nothing is owed of a category that nobody chose, where five users' worth was expected.
        when readings.expected_count = 0 and main.excess_disparity < 0
            then readings.user_count * main.expected_preference_ratio >= 5
        else readings.excess_ci_low > main.excess_disparity / 2
    end, false) as doubts_a_finding,
    readings.guards_a_pass and {{ is_finding('readings', 'settings') }}
    and coalesce({{ is_calibrated('main', 'settings') }}, false) as hides_a_finding,
    coalesce(abs(readings.excess_disparity - baseline.excess_disparity) > settings.tolerance and case
        when readings.excess_disparity > 0 then readings.excess_ci_low > baseline.excess_ci_high
        else readings.excess_ci_high < baseline.excess_ci_low
    end, algorithms.baseline_view_key is not null) as is_beyond_baseline
from readings
inner join cells as main
    on readings.main_view_key = main.view_key and {{ same(group_and_category, 'readings', 'main') }}
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on main.view_key = algorithms.view_key
left join readings as baseline
    on
        algorithms.baseline_view_key = baseline.main_view_key
        and {{ same(['reading'] + group_and_category, 'readings', 'baseline') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
