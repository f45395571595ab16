{# Each cell's disparities, with 95% intervals and a p-value. See "Intervals" in docs/method.md. Besides its own variances,
   a cell has what the luck of replicates adds to them, which is 0 for lists that were served. #}
{% macro estimates_of(cell_variances) -%}
with

-- The variance of a logarithm is sum(z^2) N / (N - 1).
variances as (
    select
        cells.*,
        case
            when cells.excess_squares is not null
                then greatest(cells.excess_squares * cells.user_count / (cells.user_count - 1), cells.least_variance)
        end as excess_variance,
        case
            when cells.paper_squares is not null
                then greatest(cells.paper_squares * cells.user_count / (cells.user_count - 1), cells.least_variance)
        end as paper_variance
    from {{ cell_variances }} as cells
),

-- Without replicates, nothing is added, and the degrees of freedom are K - 1.
errors as (
    select
        *,
        sqrt(excess_variance + excess_added_variance) as excess_standard_error,
        sqrt(paper_variance + paper_added_variance) as paper_standard_error,
        case when excess_variance is not null then {{ freedom_with_replicates(
            'excess_variance', 'effective_count - 1', 'excess_added_variance', 'excess_between', 'replicate_count'
        ) }} end as degrees_of_freedom,
        {{ freedom_with_replicates(
            'paper_variance', 'effective_count - 1', 'paper_added_variance', 'paper_between', 'replicate_count'
        ) }} as paper_freedom
    from variances
),

margins as (
    select
        *,
        {{ t_quantile('degrees_of_freedom') }} * excess_standard_error as excess_margin,
        {{ t_quantile('paper_freedom') }} * paper_standard_error as paper_margin,
        abs(ln(nullif(excess_quotient, 0))) / excess_standard_error as t_statistic
    from errors
)

select
    *,
    excess_quotient - 1 as excess_disparity,
    -- No slot in C chances puts the rate under 3.689 / C, since exp(-3.689) is 2.5%.
    case when missed_chances is not null then -1 else excess_quotient * exp(-excess_margin) - 1 end as excess_ci_low,
    coalesce(3.6888795 / missed_chances, excess_quotient * exp(excess_margin)) - 1 as excess_ci_high,
    case when missed_chances is not null then least(1, 2 * exp(-least(missed_chances, 700))) else t_p_value end
        as p_value,
    paper_quotient - 1 as bias_disparity,
    case when paper_quotient = 0 then -1 else paper_quotient * exp(-paper_margin) - 1 end as ci_low,
    coalesce(
        3.6888795 / missed_chances * {{ ratio('expected_preference_ratio', 'input_preference_ratio') }},
        paper_quotient * exp(paper_margin)
    ) - 1 as ci_high,
    {{ ratio('sum_disparity', 'chose_count') }} as mean_user_bias_disparity
from ({{ with_t_p_values('margins', 't_p_value') }}) as tested
{%- endmacro %}
