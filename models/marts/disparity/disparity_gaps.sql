-- The group and the rest are different users, so their intervals combine as independent ones:
-- each end of the gap adds the squared margins that push it that way (Zou and Donner, 2008).
with

estimates as (select * from {{ ref('bias_audit', 'int_audit__estimates') }}),

rests as (
    select
        own.view_key,
        own.group_attribute,
        own.user_group,
        own.category,
        rest.user_count,
        rest.category_user_count,
        rest.excess_disparity,
        sqrt(
            power(own.excess_disparity - own.excess_ci_low, 2)
            + power(rest.excess_ci_high - rest.excess_disparity, 2)
        ) as lower_margin,
        sqrt(
            power(own.excess_ci_high - own.excess_disparity, 2)
            + power(rest.excess_disparity - rest.excess_ci_low, 2)
        ) as upper_margin
    from estimates as own
    inner join estimates as rest on {{ same_cell('own', 'rest') }}
    where own.basis = 'group' and rest.basis = 'rest'

    -- A group of lists and the other slots are the same users, and are paired.
    union all
    select
        view_key,
        group_attribute,
        user_group,
        category,
        user_count,
        category_user_count,
        excess_disparity,
        margin as lower_margin,
        margin as upper_margin
    from {{ ref('bias_audit', 'int_audit__cut_gaps') }}
),

gaps as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        own.group_attribute,
        own.user_group,
        own.category,
        own.user_count,
        case when own.yardstick != 'history' then own.expected_preference_ratio end as fixed_share,
        rest.user_count as other_user_count,
        least(own.category_user_count, rest.category_user_count) as fewest_category_users,
        own.excess_disparity,
        rest.excess_disparity as other_excess_disparity,
        own.excess_disparity - rest.excess_disparity as gap,
        rest.lower_margin,
        rest.upper_margin
    from estimates as own
    inner join rests as rest on {{ same_cell('own', 'rest') }}
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on own.view_key = algorithms.view_key
    where own.basis = 'group'
),

normal_scores as (
    select
        *,
        1.9599640 * {{ ratio('abs(gap)', 'case when gap > 0 then lower_margin else upper_margin end') }} as z
    from gaps
),

tested as (
    {{ with_normal_p_values('normal_scores') }}
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.category,
    adjusted.user_count,
    adjusted.other_user_count,
    adjusted.fewest_category_users >= settings.min_group_size as has_enough_users,
    adjusted.excess_disparity,
    adjusted.other_excess_disparity,
    adjusted.gap,
    adjusted.gap - adjusted.lower_margin as ci_low,
    adjusted.gap + adjusted.upper_margin as ci_high,
    adjusted.p_value,
    adjusted.q_value,
    accuracy_gaps.gap as ndcg_gap,
    adjusted.is_beyond_chance,
    coalesce(abs(adjusted.gap) > settings.tolerance, false) as is_beyond_tolerance,
    least(adjusted.user_count, adjusted.other_user_count) * abs(adjusted.gap)
    * coalesce(adjusted.fixed_share, everyone.preference_ratio) as impact
from ({{ with_q_values('tested') }}) as adjusted
left join {{ ref('bias_audit', 'input_preference_ratios') }} as everyone
    on {{ same(['experiment', 'category'], 'adjusted', 'everyone') }} and everyone.group_attribute = 'all'
left join {{ ref('bias_audit', 'accuracy_gaps') }} as accuracy_gaps
    on {{ same(['experiment', 'algorithm', 'group_attribute', 'user_group'], 'adjusted', 'accuracy_gaps') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
