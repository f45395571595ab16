{# Divides as 8-byte floats. Null, never 0 or infinity, when the denominator is 0. #}
{% macro ratio(numerator, denominator) -%}
    ({{ as_float(numerator) }} / nullif({{ as_float(denominator) }}, 0))
{%- endmacro %}


{% macro count_if(condition) -%}
    count(case when {{ condition }} then 1 end)
{%- endmacro %}


{# The 97.5% point of Student's t: exact to 4 degrees of freedom, then the series of
   Abramowitz and Stegun 26.7.5, which is within 0.0003. #}
{% macro t_quantile(freedom) -%}
    {%- set df = as_float(freedom) -%}
    case
        when {{ freedom }} = 1 then 12.7062047
        when {{ freedom }} = 2 then 4.3026527
        when {{ freedom }} = 3 then 3.1824463
        when {{ freedom }} = 4 then 2.7764451
        when {{ freedom }} > 4
            then 1.9599640 + (2.3722712 + (2.8224986 + (2.5558497 + 1.5895341
                / {{ df }}) / {{ df }}) / {{ df }}) / {{ df }}
    end
{%- endmacro %}


{# P(|Z| > z) for z >= 0: Abramowitz and Stegun 26.2.17, within 0.0000002. #}
{% macro normal_p_value(z) -%}
    {%- set k = '(1 + 0.2316419 * ' ~ z ~ ')' -%}
    case
        when {{ z }} > 35 then 0  {#- PostgreSQL raises an error when exp() underflows. #}
        when {{ z }} = 0 then 1
        else 0.7978845608 * exp(-{{ z }} * {{ z }} / 2) * (0.319381530 + (-0.356563782
            + (1.781477937 + (-1.821255978 + 1.330274429
            / {{ k }}) / {{ k }}) / {{ k }}) / {{ k }}) / {{ k }}
    end
{%- endmacro %}


{# All rows of `relation`, with Benjamini and Hochberg's q_value for each p_value that its
   experiment has: the least p * (number of tests) / (rank of p) from this p upwards. #}
{% macro with_q_values(relation) -%}
    select
        ranked.*,
        case when p_value is not null
            then min(p_value / p_quantile) over (partition by experiment order by p_value desc)
        end as q_value
    from (
        select
            tested.*,
            cume_dist() over (partition by experiment, p_value is null order by p_value)
                as p_quantile
        from {{ relation }} as tested
    ) as ranked
{%- endmacro %}


{# One row for each spelling in `relation`, with the commonest spelling of the same letters. #}
{% macro commonest_spellings(relation, column, within=none) -%}
    select
        {{ within ~ ',' if within }}
        {{ column }} as spelling,
        first_value({{ column }}) over (
            partition by {{ within ~ ',' if within }} lower({{ column }})
            order by count(*) desc, {{ bytewise(column) }} asc
        ) as label
    from {{ relation }}
    group by {{ within ~ ',' if within }} {{ column }}
{%- endmacro %}


{# Enough users, a share that moved enough, and an interval wholly beyond the tolerance. A category
   that was shown but never chosen has no interval, and needs none. #}
{% macro is_finding(cell, policy) -%}
    coalesce(
        {{ cell }}.category_user_count >= {{ policy }}.min_group_size
        and abs({{ cell }}.output_preference_ratio - {{ cell }}.expected_preference_ratio)
            >= {{ policy }}.min_share_change
        and (
            {{ cell }}.expected_preference_ratio = 0
            or {{ cell }}.excess_ci_low > {{ policy }}.tolerance
            or {{ cell }}.excess_ci_high < -{{ policy }}.tolerance
        ),
        false
    )
{%- endmacro %}


{# The absolute excess, or null where too few users met the category: it could then be any size. #}
{% macro judged_excess(cell, policy) -%}
    case when {{ cell }}.category_user_count >= {{ policy }}.min_group_size then abs({{ cell }}.excess_disparity) end
{%- endmacro %}
