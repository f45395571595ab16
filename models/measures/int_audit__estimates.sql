-- Ratios, disparities and 95% intervals, with users as the sampling unit. See docs/method.md.
with

-- Counts of users decide what is zero, since the rest's sums come from subtracting floats.
ratios as (
    select
        *,
        case when chose_count = 0 then 0 else {{ ratio('a', 'n') }} end as input_ratio,
        case when chose_count = 0 then 0 else {{ ratio('e', 'm') }} end as expected_ratio,
        case when shown_count = 0 then 0 else {{ ratio('b', 'm') }} end as output_ratio,
        -- Kish's effective number of users: fewer than met_count when a few hold most of the slots.
        greatest(floor({{ ratio('met_m * met_m', 'met_mm') }} + 0.5), least(met_count, 2))
            as effective_count
    from {{ ref('bias_audit', 'int_audit__cell_sums') }}
),

-- The sum of z^2, for z = (b - R m) / sum(b) - (a - S n) / sum(a), multiplied out.
-- The excess has e in place of a, and m in place of n.
squares as (
    select
        *,
        {{ ratio(
            'sum_bb - 2 * output_ratio * sum_bm + output_ratio * output_ratio * sum_mm', 'b * b'
        ) }} as output_squares,
        {{ ratio(
            'sum_aa - 2 * input_ratio * sum_an + input_ratio * input_ratio * sum_nn', 'a * a'
        ) }} as input_squares,
        {{ ratio(
            'sum_ab - input_ratio * sum_bn - output_ratio * sum_am + output_ratio * input_ratio * sum_mn',
            'a * b'
        ) }} as input_products,
        {{ ratio(
            'sum_ee - 2 * expected_ratio * sum_em + expected_ratio * expected_ratio * sum_mm', 'e * e'
        ) }} as expected_squares,
        {{ ratio(
            'sum_eb - expected_ratio * sum_bm - output_ratio * sum_em'
            ~ ' + output_ratio * expected_ratio * sum_mm',
            'e * b'
        ) }} as expected_products,
        {{ ratio('user_count', 'user_count - 1') }} as correction,
        -- A kind of user as common as 3 in N can go unseen, so no interval is narrower than that.
        power({{ ratio(1.5, 'effective_count') }}, 2) as least_variance
    from ratios
),

errors as (
    select
        *,
        {{ ratio('output_ratio', 'input_ratio') }} as paper_quotient,
        {{ ratio('output_ratio', 'expected_ratio') }} as excess_quotient,
        {{ t_quantile('effective_count - 1') }} as t_quantile,
        case
            when chose_count > 0 and shown_count > 0 and met_count > 1
                then sqrt(greatest(
                    (output_squares + input_squares - 2 * input_products) * correction, least_variance
                ))
        end as paper_error,
        case
            when chose_count > 0 and shown_count > 0 and met_count > 1
                then sqrt(greatest(
                    (output_squares + expected_squares - 2 * expected_products) * correction,
                    least_variance
                ))
        end as excess_error,
        -- With no output there is no log. Instead, count the independent chances to show the
        -- category: its expected slots, over the slots that come and go together with one user.
        case
            when chose_count > 0 and shown_count = 0
                then e / ({{ ratio('list_count', 'user_count') }} + {{ ratio('sum_ee', 'e') }})
        end as missed_chances
    from squares
)

select
    system_key,
    group_attribute,
    user_group,
    category,
    is_rest,
    cast(user_count as bigint) as user_count,
    cast(met_count as bigint) as category_user_count,
    cast(m as bigint) as slot_count,
    input_ratio as input_preference_ratio,
    expected_ratio as expected_preference_ratio,
    output_ratio as output_preference_ratio,
    {{ ratio('disparity_sum', 'chose_count') }} as mean_user_bias_disparity,
    paper_quotient - 1 as bias_disparity,
    excess_quotient - 1 as excess_disparity,
    -- No event in K chances puts the rate under 3.689 / K, since exp(-3.689) is 2.5%.
    case
        when missed_chances is not null then -1
        else paper_quotient * exp(-t_quantile * paper_error) - 1
    end as ci_low,
    coalesce(
        3.6888795 / missed_chances * {{ ratio('expected_ratio', 'input_ratio') }},
        paper_quotient * exp(t_quantile * paper_error)
    ) - 1 as ci_high,
    case
        when missed_chances is not null then -1
        else excess_quotient * exp(-t_quantile * excess_error) - 1
    end as excess_ci_low,
    coalesce(3.6888795 / missed_chances, excess_quotient * exp(t_quantile * excess_error)) - 1
        as excess_ci_high,
    excess_error,
    {{ as_float('effective_count - 1') }} as freedom,
    abs(ln(nullif(excess_quotient, 0))) / excess_error as t_statistic,
    missed_chances
from errors
