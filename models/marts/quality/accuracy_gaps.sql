with

measured as (
    select
        view_key,
        group_attribute,
        user_group,
        user_count,
        score as ndcg,
        squares,
        seed_count,
        seed_variance
    from {{ ref('bias_audit', 'int_audit__score_estimates') }}
    where basis = 'own' and measure = 'ndcg'
),

sides as (
    select
        own.*,
        everyone.user_count - own.user_count as other_user_count,
        {{ ratio(
            'everyone.ndcg * everyone.user_count - own.ndcg * own.user_count',
            'everyone.user_count - own.user_count'
        ) }} as other_ndcg,
        everyone.squares - own.squares as other_squares,
        coalesce(power({{ t_quantile('own.seed_count - 1') }}, 2) * (own.seed_variance + everyone.seed_variance), 0)
            as seeds_squared_margin
    from measured as own
    inner join measured as everyone on own.view_key = everyone.view_key
    where everyone.group_attribute = 'all' and everyone.user_count > own.user_count
),

-- Each side's own t interval for a mean, combined as in disparity_gaps.
squared_margins as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        sides.*,
        sides.ndcg - sides.other_ndcg as gap,
        power({{ t_quantile('sides.user_count - 1') }}, 2) * {{ ratio(
            'sides.squares / sides.user_count - sides.ndcg * sides.ndcg', 'sides.user_count - 1'
        ) }}
        + power({{ t_quantile('sides.other_user_count - 1') }}, 2) * {{ ratio(
            'sides.other_squares / sides.other_user_count - sides.other_ndcg * sides.other_ndcg',
            'sides.other_user_count - 1'
        ) }}
        + sides.seeds_squared_margin as squared_margin
    from sides
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on sides.view_key = algorithms.view_key
),

-- Scores that do not vary say nothing of their spread.
normal_scores as (
    select
        *,
        case when squared_margin > 1e-12 then sqrt(squared_margin) end as margin,
        case when squared_margin > 1e-12 then 1.9599640 * abs(gap) / sqrt(squared_margin) end as z
    from squared_margins
),

tested as (
    {{ with_normal_p_values('normal_scores') }}
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.user_count,
    adjusted.other_user_count,
    adjusted.ndcg,
    adjusted.other_ndcg,
    adjusted.gap,
    adjusted.gap - adjusted.margin as ci_low,
    adjusted.gap + adjusted.margin as ci_high,
    adjusted.p_value,
    adjusted.q_value,
    as_active.quotient as adjusted_ratio,
    as_active.quotient_low as adjusted_ci_low,
    as_active.quotient_high as adjusted_ci_high,
    adjusted.is_beyond_chance
from ({{ with_q_values('tested') }}) as adjusted
left join {{ ref('bias_audit', 'int_audit__relevance_gaps') }} as as_active on {{ same_group('adjusted', 'as_active') }}
