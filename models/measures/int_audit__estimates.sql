-- Ratios, disparities and 95% intervals, with users and seeds as the sample. See docs/method.md.
-- Here a, n, b, m and e are sums over users, and sum_be is the sum of each one's b e.
with

-- Counts of users decide what is zero, since the rest's sums come from subtracting floats.
ratios as (
    select
        *,
        case when chose_count = 0 then 0 else {{ ratio('a', 'n') }} end as input_ratio,
        case when chose_count = 0 then 0 else {{ ratio('e', 'm') }} end as expected_ratio,
        case when shown_count = 0 then 0 else {{ ratio('b', 'm') }} end as output_ratio,
        -- Kish's effective number of users: fewer than met_count when a few hold most of the slots.
        greatest(floor({{ ratio('met_m * met_m', 'met_mm') }} + 0.5), least(met_count, 2)) as effective_count,
        chose_count > 0 and shown_count > 0 and met_count > 1 as has_logarithm
    from {{ ref('bias_audit', 'int_audit__cell_sums') }}
),

-- The sum of z^2 over users, where z = b / sum(b) - e / sum(e). For the paper's measure it is
-- z = (b / sum(b) - a / sum(a)) - (m / sum(m) - n / sum(n)), so there are two squares and their product.
squares as (
    select
        *,
        case
            when has_logarithm then sum_bb / (b * b) - 2 * sum_be / (b * e) + sum_ee / (e * e)
        end as excess_squares,
        case
            when has_logarithm
                then
                    (sum_bb / (b * b) - 2 * sum_ab / (a * b) + sum_aa / (a * a))
                    + (sum_mm / (m * m) - 2 * sum_nm / (n * m) + sum_nn / (n * n))
                    - 2 * (sum_bm / (b * m) - sum_bn / (b * n) - sum_am / (a * m) + sum_an / (a * n))
        end as paper_squares
    from ratios
),

errors as (
    select
        *,
        {{ ratio('output_ratio', 'input_ratio') }} as paper_quotient,
        {{ ratio('output_ratio', 'expected_ratio') }} as excess_quotient,
        -- A kind of user as common as 3 in K can go unseen, so no error is under 1.5 / K.
        {% for name in ['excess', 'paper'] %}
            case
                when has_logarithm
                    then greatest(
                        {{ name }}_squares * user_count / (user_count - 1),
                        power({{ ratio(1.5, 'effective_count') }}, 2)
                    )
            end as {{ name }}_user_variance,
        {% endfor %}
        -- With no output there is no log. Instead, count the independent chances to show the
        -- category: its expected slots, over the slots that come and go together with one user.
        case
            when chose_count > 0 and shown_count = 0 then e / (list_amount / user_count + sum_ee / e)
        end as missed_chances
    from squares
),

seeds as (
    select
        {% for name in ['excess', 'paper'] %}
            var_samp(fits.{{ name }}_quotient) as {{ name }}_between,
            avg(coalesce(power(fits.{{ name }}_quotient, 2) * fits.{{ name }}_squares, 0)) as {{ name }}_within,
        {% endfor %}
        systems.pooled_key as system_key,
        fits.basis,
        fits.group_attribute,
        fits.user_group,
        fits.category,
        count(*) as seed_count
    from errors as fits
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on fits.system_key = systems.system_key
    where systems.role = 'seed'
    group by systems.pooled_key, fits.basis, fits.group_attribute, fits.user_group, fits.category
),

-- Over the squared quotient, a variance is that of the quotient's logarithm.
with_seeds as (
    select
        errors.*,
        {% for name in ['excess', 'paper'] %}
            {{ seed_variance(
                ratio('seeds.%s_between' % name, 'power(errors.%s_quotient, 2)' % name),
                ratio('seeds.%s_within' % name, 'power(errors.%s_quotient, 2)' % name),
                'errors.%s_squares' % name, 'seeds.seed_count'
            ) }} as {{ name }}_seed_variance,
            {{ ratio('seeds.%s_between' % name, 'power(errors.%s_quotient, 2)' % name) }} as {{ name }}_between,
        {% endfor %}
        seeds.seed_count
    from errors
    left join seeds on {{ same_cell('errors', 'seeds') }} and errors.basis = seeds.basis
),

combined as (
    select
        {% for name in ['excess', 'paper'] %}
            sqrt({{ name }}_user_variance + {{ name }}_seed_variance) as {{ name }}_error,
            {{ freedom_with_seeds(
                name ~ '_user_variance', 'effective_count - 1', name ~ '_seed_variance', name ~ '_between', 'seed_count'
            ) }} as {{ name }}_freedom,
        {% endfor %}
        *
    from with_seeds
),

tested as (
    select
        *,
        excess_freedom as degrees_of_freedom,
        {{ t_quantile('excess_freedom') }} * excess_error as excess_margin,
        {{ t_quantile('paper_freedom') }} * paper_error as paper_margin,
        abs(ln(nullif(excess_quotient, 0))) / excess_error as t_statistic
    from combined
)

select
    basis,
    system_key,
    group_attribute,
    user_group,
    category,
    category_key,
    cast(user_count as bigint) as user_count,
    cast(met_count as bigint) as category_user_count,
    cast(chose_count as bigint) as chose_count,
    cast(slot_count as bigint) as slot_count,
    list_count,
    a as chosen_sum,
    n as chosen_total,
    b as shown_sum,
    m as shown_total,
    e as expected_sum,
    input_ratio as input_preference_ratio,
    expected_ratio as expected_preference_ratio,
    output_ratio as output_preference_ratio,
    {{ ratio('sum_disparity', 'chose_count') }} as mean_user_bias_disparity,
    paper_quotient - 1 as bias_disparity,
    excess_quotient - 1 as excess_disparity,
    excess_error as excess_standard_error,
    excess_seed_variance,
    case when has_logarithm then degrees_of_freedom end as degrees_of_freedom,
    -- No event in C chances puts the rate under 3.689 / C, since exp(-3.689) is 2.5%.
    case when missed_chances is not null then -1 else paper_quotient * exp(-paper_margin) - 1 end
        as ci_low,
    coalesce(
        3.6888795 / missed_chances * {{ ratio('expected_ratio', 'input_ratio') }},
        paper_quotient * exp(paper_margin)
    ) - 1 as ci_high,
    case when missed_chances is not null then -1 else excess_quotient * exp(-excess_margin) - 1 end
        as excess_ci_low,
    coalesce(3.6888795 / missed_chances, excess_quotient * exp(excess_margin)) - 1 as excess_ci_high,
    case when missed_chances is not null then least(1, 2 * exp(-least(missed_chances, 700))) else t_p_value end
        as p_value
from ({{ with_t_p_values('tested') }}) as estimated
