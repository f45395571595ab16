-- The cells whose verdict would turn if each user counted once. Two ways to weigh the same users always differ a
-- little, so the move must be beyond chance.
{% set is_off = 'not ' ~ is_fair('once.excess_disparity', 'cells') %}

with

scored as (
    select
        algorithms.experiment,
        cells.view_key,
        cells.group_attribute,
        cells.user_group,
        cells.category,
        cells.excess_disparity as main_excess_disparity,
        once.excess_disparity,
        abs(once.excess_disparity - cells.excess_disparity) as measured,
        1.9599640 * {{ ratio(
            'cells.excess_disparity - once.excess_disparity',
            'case when cells.excess_disparity > once.excess_disparity then once.excess_ci_high else once.excess_ci_low end'
            ~ ' - once.excess_disparity'
        ) }} as z,
        {{ is_off }} as can_hide,
        abs(once.excess_disparity - cells.excess_disparity) > settings.tolerance / 2 and case
            when {{ is_finding('cells', 'settings') }}
                then once.excess_disparity * cells.excess_disparity <= 0 or not {{ is_off }}
            when {{ is_inside('cells') }} or {{ is_within_drift('cells', 'settings') }} then {{ is_off }}
            else
                {{ is_finding('once', 'settings', kind='cells') }}
                and abs(once.excess_disparity - cells.excess_disparity) > settings.tolerance
        end as turns_the_verdict
    from {{ ref('bias_audit', 'int_audit__cells') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__variant_estimates') }} as once
        on
            cells.view_key = once.parent_key and once.kind = 'equal_weight'
            and {{ same(['group_attribute', 'user_group', 'category'], 'cells', 'once') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where cells.category_user_count >= settings.min_group_size
),

tested as (
    {{ with_normal_p_values('scored') }}
)

select * from ({{ with_q_values('tested') }}) as adjusted
where is_beyond_chance and turns_the_verdict
