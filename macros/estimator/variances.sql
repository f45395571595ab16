{# Each cell's ratios S, E and R, and how far its users differ. See "Intervals" in docs/method.md. #}
{% macro cell_variances_of(cell_sums) -%}
with

-- Counts of users decide what is zero, since the rest's sums come from subtracting floats.
ratios as (
    select
        *,
        case when chose_count = 0 and sum_n is not null then 0 else {{ ratio('sum_a', 'sum_n') }} end
            as input_preference_ratio,
        case when expected_count = 0 then 0 else {{ ratio('sum_e', 'sum_m') }} end as expected_preference_ratio,
        case when shown_count = 0 then 0 else {{ ratio('sum_b', 'sum_m') }} end as output_preference_ratio,
        -- Kish's effective number of users, K: fewer than met the category when a few hold most of the slots.
        greatest(floor({{ ratio('met_m * met_m', 'met_mm') }} + 0.5), least(category_user_count, 2)) as effective_count
    from {{ cell_sums }}
)

select
    *,
    {{ ratio('output_preference_ratio', 'expected_preference_ratio') }} as excess_quotient,
    {{ ratio('output_preference_ratio', 'input_preference_ratio') }} as paper_quotient,
    -- The sum of z^2 over users, multiplied out. For ln(R / E), z = b / sum(b) - e / sum(e).
    case
        when expected_count > 0 and shown_count > 0 and category_user_count > 1
            then sum_bb / (sum_b * sum_b) - 2 * sum_be / (sum_b * sum_e) + sum_ee / (sum_e * sum_e)
    end as excess_squares,
    -- For the paper's ln(R / S), z = (b / sum(b) - a / sum(a)) - (m / sum(m) - n / sum(n)).
    case
        when chose_count > 0 and shown_count > 0 and category_user_count > 1
            then
                (sum_bb / (sum_b * sum_b) - 2 * sum_ab / (sum_a * sum_b) + sum_aa / (sum_a * sum_a))
                + (sum_mm / (sum_m * sum_m) - 2 * sum_nm / (sum_n * sum_m) + sum_nn / (sum_n * sum_n))
                - 2 * (sum_bm / (sum_b * sum_m) - sum_bn / (sum_b * sum_n))
                + 2 * (sum_am / (sum_a * sum_m) - sum_an / (sum_a * sum_n))
    end as paper_squares,
    {{ least_variance('effective_count') }} as least_variance,
    -- With no output there is no logarithm. Instead, count the independent chances C to show the
    -- category: its expected slots, over the slots that come and go together with one user.
    case
        when expected_count > 0 and shown_count = 0 then sum_e / (list_amount / user_count + sum_ee / sum_e)
    end as missed_chances
from ratios
{%- endmacro %}
