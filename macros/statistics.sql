{# Divides as 8-byte floats. Null, never 0 or infinity, when the denominator is 0. #}
{% macro ratio(numerator, denominator) -%}
    ({{ as_float(numerator) }} / nullif({{ as_float(denominator) }}, 0))
{%- endmacro %}


{% macro count_if(condition) -%}
    count(case when {{ condition }} then 1 end)
{%- endmacro %}


{# Aggregate: the sum of each of these columns, under its own name. #}
{% macro sums_of(names, rows=none) -%}
    {%- for name in names %}sum({{ rows ~ '.' if rows }}{{ name }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor -%}
{%- endmacro %}


{# Aggregate: Kish's effective number of rows, fewer than there are when a few hold most of the weight. #}
{% macro effective_size(weight) -%}
    {{ ratio('power(sum(%s), 2)' % weight, 'sum(%s * %s)' % (weight, weight)) }}
{%- endmacro %}


{# A kind of user as common as 3 in K can go unseen, so no standard error is under 1.5 / K. #}
{% macro least_variance(effective_count) -%}
    power({{ ratio(1.5, effective_count) }}, 2)
{%- endmacro %}


{# The sum over users of q z q' z', where q z = (b - q e) / sum(e), from their sums of products. #}
{% macro paired_products(sums, q, other_q, expected_product) -%}
    coalesce((
        {{ sums }}.sum_bb - {{ other_q }} * {{ sums }}.sum_be - {{ q }} * {{ sums }}.sum_eb
        + {{ q }} * {{ other_q }} * {{ sums }}.sum_ee
    ) / nullif({{ expected_product }}, 0), 0)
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


{# All rows of `relation`, with the two-sided p_value of its normal score z. #}
{% macro with_normal_p_values(relation) -%}
    select scored.*, {{ normal_p_value('z') }} as p_value from {{ relation }} as scored
{%- endmacro %}


{# All rows of `relation`, with the two-sided p_value of its t_statistic and degrees_of_freedom.
   No engine has Student's t, so Hill's transformation (ACM Algorithm 395, 1970) turns t into a
   normal z. One and two degrees of freedom are exact. #}
{% macro with_t_p_values(relation, name='p_value') -%}
    select
        scored.*,
        case
            when degrees_of_freedom = 1 then 1 - 2 * atan(t_statistic) / pi()
            when degrees_of_freedom = 2 then 1 - t_statistic / sqrt(2 + t_statistic * t_statistic)
            else {{ normal_p_value('z') }}
        end as {{ name }}
    from (
        select
            terms.*,
            sqrt(y) * (1 + (y + 3 - (((0.4 * y + 3.3) * y + 24) * y + 85.5) / (0.8 * y * y + 100 + w)) / w) as z
        from (
            select
                given.*,
                case when degrees_of_freedom > 2
                    then (degrees_of_freedom - 0.5) * ln(1 + t_statistic * t_statistic / degrees_of_freedom)
                end as y,
                48 * (degrees_of_freedom - 0.5) * (degrees_of_freedom - 0.5) as w
            from {{ relation }} as given
        ) as terms
    ) as scored
{%- endmacro %}


{# All rows of `relation`, with Benjamini and Hochberg's q_value for each p_value that its experiment
   has: the least p * (number of tests) / (rank of p) from this p upwards. Every verdict takes its 5% from here.
   A second test of the same rows has the prefix `of`. #}
{% macro with_q_values(relation, of='') -%}
    {%- set p = of ~ 'p_value' -%}
    select adjusted.*, coalesce({{ of }}q_value < 0.05, false) as is_beyond_{{ of }}chance
    from (
        select
            ranked.*,
            case when {{ p }} is not null
                then min({{ p }} / {{ of }}p_quantile) over (partition by experiment order by {{ p }} desc)
            end as {{ of }}q_value
        from (
            select tested.*, cume_dist() over (partition by experiment, {{ p }} is null order by {{ p }}) as {{ of }}p_quantile
            from {{ relation }} as tested
        ) as ranked
    ) as adjusted
{%- endmacro %}


{# What luck adds to the variance of a mean over replicates, such as the seeds of an algorithm. They differ
   by that luck, and by noise in single users' lists, which the variance over users holds already. That
   noise is the part of one replicate's variance that averaging removes. #}
{% macro replicate_variance(between, within, pooled, count) -%}
    coalesce(greatest({{ between }} - ({{ within }} - {{ pooled }}) * {{ ratio(count, count ~ ' - 1') }}, 0) / {{ count }}, 0)
{%- endmacro %}

{# Satterthwaite's (1946) degrees of freedom for the sum of the two variances. The added part is as
   uncertain as the variance between replicates that it was taken from. #}
{% macro freedom_with_replicates(user_variance, user_freedom, added, between, count) -%}
    {%- set freedom -%}
        case
            when {{ added }} > 1e-30 and {{ user_freedom }} > 0
                then least({{ user_freedom }}, greatest({{ count }} - 1, floor(
                    1e-9 + power({{ user_variance }} + {{ added }}, 2) / (
                        power({{ user_variance }}, 2) / ({{ user_freedom }})
                        + power({{ between }} / {{ count }}, 2) / ({{ count }} - 1)
                    )
                )))
            else {{ user_freedom }}
        end
    {%- endset -%}
    {{ as_float(freedom) }}
{%- endmacro %}

{# The popularity band of each item in `relation`, which has experiment_key, item_key and user_count.
   It goes by the share of all pairs that more popular items hold (Abdollahpouri et al., 2021). #}
{% macro popularity_bands(relation) -%}
    select
        experiment_key,
        item_key,
        user_count,
        case
            when 5 * pairs_above < pair_total then 'head'
            when 5 * pairs_above < 4 * pair_total then 'mid'
            else 'tail'
        end as band,
        1 + floor({{ ratio('10 * pairs_above', 'pair_total') }}) as tenth
    from (
        select
            counted.*,
            sum(user_count) over (partition by experiment_key) as pair_total,
            sum(user_count) over (partition by experiment_key)
            - sum(user_count) over (partition by experiment_key order by user_count) as pairs_above
        from {{ relation }} as counted
    ) as ranked
{%- endmacro %}

{# From the sum of each item's amount times its place, largest first. Items with no row count as zeros. #}
{% macro gini(place_sum, amount, item_count) -%}
    1 - (2 * {{ ratio(place_sum, amount) }} - 1) / {{ item_count }}
{%- endmacro %}

{# What a pair counts, under an experiment's history_weight. #}
{% macro pair_amount(experiment, event_count, weight) -%}
    case {{ experiment }}.history_weight
        when 'pairs' then {{ as_float(1) }}
        when 'events' then {{ event_count }}
        else {{ weight }}
    end
{%- endmacro %}

{% macro log_weight(place) -%}
    ln({{ as_float(2) }}) / ln({{ as_float(place) }} + 1)
{%- endmacro %}

{# What the slot at a rank counts, under an experiment's position_weight. #}
{% macro slot_amount(experiment, rank) -%}
    coalesce({{ element_at(experiment ~ '.place_weights', rank) }}, 1)
{%- endmacro %}

{# A user's a / n in billionths. Rounded, so that tastes that are equal on paper tie on every engine. #}
{% macro taste(counts) -%}
    ceil(1e9 * {{ counts }}.a / {{ counts }}.n - 0.001 * sign({{ counts }}.a))
{%- endmacro %}

{# A history of one item cannot say how far it is from the user's true taste. #}
{% macro shows_its_noise(user) -%}
    {{ user }}.effective_n > 1 + 1e-9
{%- endmacro %}

{# A rough count, rounded up to two digits: 1,234 gives 1,300. #}
{% macro rounded_up(count) -%}
    {%- set step = 'power(10, greatest(floor(log10(' ~ count ~ ')) - 1, 0))' -%}
    cast(ceil({{ count }} / {{ step }} - 1e-9) * {{ step }} as bigint)
{%- endmacro %}
