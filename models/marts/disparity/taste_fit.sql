-- What a group's means cannot show. See docs/people.md.
{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

-- Each category's R - E, and the ends of its interval. One that nobody chose has no excess, so its ends are R's own.
changes as (
    select
        *,
        {% for end, sign in {'low': '-', 'high': '+'}.items() %}
            case
                when expected_count = 0 then output_preference_ratio {{ sign }} 1.9599640 * sqrt(sum_bb) / sum_m
                else expected_preference_ratio * excess_ci_{{ end }}
            end as change_{{ end }},
        {% endfor %}
        output_preference_ratio - expected_preference_ratio as change
    from {{ ref('bias_audit', 'int_audit__estimates') }}
    -- Each target is judged on its own, and they need not cover the lists.
    where basis = 'group' and yardstick in ('history', 'catalog')
),

moves as (
    select
        view_key,
        group_attribute,
        user_group,
        max(user_count) as user_count,
        sum(abs(change)) / (2 * sum(expected_preference_ratio)) as moved_share,
        sum(greatest(change_low, -change_high, 0)) / (2 * sum(expected_preference_ratio)) as moved_share_low,
        sum(greatest(-change_low, change_high, abs(change))) / (2 * sum(expected_preference_ratio)) as moved_share_high
    from changes
    group by view_key, group_attribute, user_group
    having sum(expected_preference_ratio) > 0
),

withheld as (
    select distinct {{ group | join(', ') }}
    from {{ ref('bias_audit', 'bias_disparity') }}
    where is_all_clear_withheld
),

-- A fair slope lies between the reliability and 1, so the test is against the nearer of those.
scored as (
    select
        slopes.*,
        algorithms.experiment,
        algorithms.algorithm,
        coalesce(slopes.user_count >= settings.min_group_size and slopes.reliability >= 0.2, false) as can_tell,
        case
            when slopes.user_count >= settings.min_group_size and slopes.reliability >= 0.2
                then greatest((slopes.slope - 1) / slopes.slope_error, -slopes.gap / slopes.gap_error, 0)
        end as t_statistic,
        case when slopes.slope > 1 then slopes.slope_freedom else slopes.gap_freedom end as degrees_of_freedom,
        settings.tolerance
    from {{ ref('bias_audit', 'int_audit__taste_slopes') }} as slopes
    inner join algorithms on slopes.view_key = algorithms.view_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

tested as (
    {{ with_t_p_values('scored') }}
),

fits as (
    select
        *,
        is_beyond_chance and gap + gap_margin < -tolerance as is_flattened
    from ({{ with_q_values('tested') }}) as adjusted
)

select
    algorithms.experiment,
    algorithms.algorithm,
    moves.group_attribute,
    moves.user_group,
    moves.user_count,
    cast(fits.user_count as bigint) as slope_user_count,
    fits.slope as taste_slope,
    fits.slope - fits.slope_margin as slope_ci_low,
    fits.slope + fits.slope_margin as slope_ci_high,
    fits.reliability,
    fits.gap - fits.gap_margin as slope_gap_ci_low,
    fits.gap + fits.gap_margin as slope_gap_ci_high,
    fits.q_value,
    case
        when fits.can_tell is null then null
        when not fits.can_tell then 'too_few_users'
        when fits.is_beyond_chance and fits.slope - fits.slope_margin > 1 + fits.tolerance then 'exaggerated'
        when fits.is_flattened then 'flattened'
        when
            fits.slope + fits.slope_margin <= 1 + fits.tolerance and fits.gap - fits.gap_margin >= -fits.tolerance
            and withheld.experiment is null then 'faithful'
        else 'inconclusive'
    end as slope_verdict,
    moves.moved_share,
    moves.moved_share_low,
    moves.moved_share_high,
    fits.lost_taste_share,
    fits.lost_taste_chance,
    coalesce(
        fits.can_tell and fits.is_flattened and fits.slope < fits.reliability / 2
        and fits.slope - fits.slope_margin <= fits.tolerance,
        false
    ) as follows_nobody
from moves
inner join algorithms on moves.view_key = algorithms.view_key
left join fits on {{ same_group('moves', 'fits') }}
left join withheld on {{ same(group, 'fits', 'withheld') }}
