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
    {{ chances_of('sum_e', 'sum_ee', 'list_amount / user_count') }} as chance_count,
    -- With no output there is no logarithm, and the interval rests on those chances alone.
    case
        when expected_count > 0 and shown_count = 0 then {{ chances_of('sum_e', 'sum_ee', 'list_amount / user_count') }}
    end as missed_chances
from ratios
{%- endmacro %}


{# The independent chances C to show a category: its expected slots, over the slots that come and go together with one
   user. #}
{% macro chances_of(sum_e, sum_ee, slots_of_a_user) -%}
    case when {{ sum_e }} > 0 then {{ sum_e }} / ({{ slots_of_a_user }} + {{ sum_ee }} / {{ sum_e }}) end
{%- endmacro %}


{# What the difference of two cells' R / E lacks of its variance. That is taken from the slots that were shown, so it
   is too small for a side that chance left with few or none. Where under 30 users hold the lower side's, it gets what it
   would have at the rate of both together. #}
{% macro unseen_variance(one, other) -%}
    {%- set both = ratio('%s.sum_b + %s.sum_b' % (one, other), '%s.sum_e + %s.sum_e' % (one, other)) -%}
    coalesce(case
        {%- for low, high in [(one, other), (other, one)] %}
        when {{ low }}.excess_quotient < {{ high }}.excess_quotient and {{ low }}.sum_b * {{ low }}.sum_b <= 29.5 * {{ low }}.sum_bb + 1e-9
            then {{ ratio('%s - %s.excess_quotient' % (both, low), low ~ '.chance_count') }}
        {%- endfor %}
    end, 0)
{%- endmacro %}
