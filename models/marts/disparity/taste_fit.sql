-- What a group's means cannot show. See docs/method.md.
{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

moves as (select * from {{ ref('bias_audit', 'int_audit__moves') }}),

slopes as (select * from {{ ref('bias_audit', 'int_audit__taste_slopes') }}),

withheld as (
    select distinct {{ group | join(', ') }}
    from {{ ref('bias_audit', 'bias_disparity') }}
    where is_all_clear_withheld
),

own_slopes as (
    select
        variants.experiment_key,
        slopes.group_attribute,
        slopes.user_group,
        slopes.slope
    from slopes
    inner join {{ ref('bias_audit', 'int_audit__variants') }} as variants on slopes.view_key = variants.view_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where variants.kind = 'own_choices' and slopes.user_count >= settings.min_group_size
),

-- The reliability takes each choice as a new draw, but choices come in runs, and tastes move. People's own slope shows
-- by how much. Earlier lists may have flattened that, so it never excuses lists that follow nobody.
ranges as (
    select
        slopes.*,
        algorithms.experiment,
        algorithms.algorithm,
        coalesce(slopes.user_count >= settings.min_group_size and slopes.reliability >= 0.2, false) as can_tell,
        least(slopes.reliability, case
            when moves.no_drift_reason in ('not_allowed', 'random_folds') then slopes.reliability
            when moves.no_drift_reason is null and everyone.slope is not null
                then greatest(coalesce(own.slope, everyone.slope), 0.2)
            else slopes.reliability / 2 + settings.tolerance
        end) as fair_slope,
        moves.no_drift_reason,
        settings.tolerance
    from slopes
    inner join algorithms on slopes.view_key = algorithms.view_key
    inner join moves on {{ same_group('slopes', 'moves') }}
    left join own_slopes as own
        on
            algorithms.experiment_key = own.experiment_key
            and {{ same(['group_attribute', 'user_group'], 'slopes', 'own') }}
    left join own_slopes as everyone
        on algorithms.experiment_key = everyone.experiment_key and everyone.group_attribute = 'all'
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

-- The test is against the nearer of the reliability and 1.
scored as (
    select
        *,
        case when can_tell then greatest((slope - 1) / slope_error, -gap / gap_error, 0) end as t_statistic,
        case when slope > 1 then slope_freedom else gap_freedom end as degrees_of_freedom
    from ranges
),

tested as (
    {{ with_t_p_values('scored') }}
),

fits as (
    select
        *,
        is_beyond_chance and gap + gap_margin < -tolerance as is_under_reliability,
        fair_slope = reliability or slope + slope_margin < fair_slope - tolerance as is_unexcused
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
        when fits.is_under_reliability and fits.is_unexcused then 'flattened'
        when withheld.experiment is not null then 'inconclusive'
        when fits.is_under_reliability and fits.no_drift_reason is null then 'within_drift'
        when fits.slope + fits.slope_margin <= 1 + fits.tolerance and fits.gap - fits.gap_margin >= -fits.tolerance
            then 'faithful'
        else 'inconclusive'
    end as slope_verdict,
    moves.moved_share,
    moves.moved_share_low,
    moves.moved_share_high,
    fits.lost_taste_share,
    fits.lost_taste_chance,
    coalesce(
        fits.can_tell and fits.is_under_reliability and fits.is_unexcused and fits.slope < fits.reliability / 2
        and fits.slope - fits.slope_margin <= fits.tolerance,
        false
    ) as follows_nobody,
    case when fits.reliability is not null then fits.fair_slope end as fair_slope,
    moves.no_drift_reason
from moves
inner join algorithms on moves.view_key = algorithms.view_key
left join fits on {{ same_group('moves', 'fits') }}
left join withheld on {{ same(group, 'fits', 'withheld') }}
