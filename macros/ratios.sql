{# The ratio of two means over users, such as a group's nDCG over the baseline's. #}

{# The variance of a value over users, from its sums. #}
{% macro spread_of(total, squares, user_count) -%}
    {{ ratio('greatest(%s - %s, 0)' % (squares, ratio('power(%s, 2)' % total, user_count)), user_count ~ ' - 1') }}
{%- endmacro %}


{# All rows of `relation`, with the `quotient` mean_value / other_mean, the ends of Fieller's (1954) 95% interval, and a
   q_value against 1. They have an experiment, and:
       user_count, other_count     the users on each side
       spread, other_spread        the variance of a user's value on each side
       other_variance, covariance  the variance of other_mean, and its covariance with mean_value
       added_variance              what seeds add
   The interval is null where other_mean cannot be told from 0. #}
{% macro with_ratio_intervals(relation) -%}
    {%- set variances -%}
        (
            select
                *,
                {{ as_float('least(user_count, other_count) - 1') }} as degrees_of_freedom,
                -- Under 30 users' worth of hits say little of their own spread, and none say nothing.
                added_variance + case
                    when user_count * mean_value * mean_value <= 30 * (spread + mean_value * mean_value)
                        then greatest(spread, other_spread)
                    else spread
                end / user_count as own_variance
            from {{ relation }} as means
            where user_count > 1 and other_count > 1 and other_mean > 0
        )
    {%- endset -%}
    {%- set terms -%}
        (
            select
                *,
                mean_value / other_mean as quotient,
                abs(mean_value - other_mean) / sqrt(greatest(own_variance + other_variance - 2 * covariance, 1e-12))
                    as t_statistic,
                other_mean * other_mean - t * t * other_variance as square_term,
                mean_value * other_mean - t * t * covariance as cross_term,
                mean_value * mean_value - t * t * own_variance as constant_term
            from (select *, {{ t_quantile('degrees_of_freedom') }} as t from {{ variances }} as variances) as quantiles
        )
    {%- endset -%}
    {%- set root = 'sqrt(greatest(cross_term * cross_term - square_term * constant_term, 0))' -%}
    select
        *,
        case when square_term > 0 then greatest((cross_term - {{ root }}) / square_term, 0) end as quotient_low,
        case when square_term > 0 then (cross_term + {{ root }}) / square_term end as quotient_high
    from ({{ with_q_values('(' ~ with_t_p_values(terms) ~ ')') }}) as adjusted
{%- endmacro %}


{# The columns of a check that asks whether such a quotient falls short of 1 by more than is allowed. #}
{% macro shortfall_columns(rows, allowed, other_count='other_count') -%}
    {{ rows }}.{{ of_a_group() | join(', %s.' % rows) }},
    1 - {{ rows }}.quotient as distance,
    1 - {{ rows }}.quotient_high as distance_low,
    1 - {{ rows }}.quotient_low as distance_high,
    {{ allowed }} as allowed,
    case
        when least({{ rows }}.user_count, {{ rows }}.{{ other_count }}) < settings.min_group_size then 'too_few_users'
        when {{ rows }}.is_beyond_chance and 1 - {{ rows }}.quotient_high > {{ allowed }} + 1e-9 then 'raised'
        when 1 - {{ rows }}.quotient <= {{ allowed }} + 1e-9 then 'clear'
        else 'inconclusive'
    end as verdict
{%- endmacro %}


{# What the luck of seeds adds to the variance of a group's nDCG. With one seed, its scores need not be built. #}
{% macro seed_variance_of_ndcg(view_key, group) -%}
    {%- if audit_settings().seeds[1:] -%}
        coalesce((
            select max(scores.seed_variance) from {{ ref('bias_audit', 'int_audit__score_estimates') }} as scores
            where
                scores.view_key = {{ view_key }} and {{ same(['group_attribute', 'user_group'], 'scores', group) }}
                and scores.basis = 'own' and scores.measure = 'ndcg'
        ), 0)
    {%- else -%}
        0
    {%- endif -%}
{%- endmacro %}


{# Whether a served list is scored against its user's later choices. #}
{% macro is_scored_later(served, experiment) -%}
    (
        {{ served }}.fold is null and {{ served }}.served_at is not null
        and ({{ experiment }}.served_days is not null or {{ experiment }}.history = 'before_lists')
    )
{%- endmacro %}
