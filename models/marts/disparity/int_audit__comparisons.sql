-- A user's z is as in the excess interval, and 0 where they had no list. With q = R / E, the difference of
-- two excesses has the variance sum(d^2), where d = q z - q' z'. So users in both arms are paired, and users
-- in one are independent.
{% set is_within_tolerance =
    'abs(adjusted.excess_difference) + adjusted.t_quantile * adjusted.standard_error <= settings.tolerance' %}
{% set sides = [('own', 'other', '>', 'worse'), ('other', 'own', '<', 'better')] %}

with

arms as (
    select
        own.*,
        baseline.algorithm as baseline_algorithm,
        greatest(own.seed_count, baseline.seed_count) as most_seeds
    from {{ ref('bias_audit', 'int_audit__algorithms') }} as own
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as baseline on own.baseline_view_key = baseline.view_key
),

could_hide as (
    select distinct
        view_key,
        group_attribute,
        user_group,
        category
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }}
    where can_hide_a_change
),

cells as (
    select
        *,
        1 + excess_disparity as q
    from {{ ref('bias_audit', 'int_audit__estimates') }}
    where basis = 'group'
),

-- Two systems are set against each other, so the drift excuses neither.
verdicts as (
    select
        cells.{{ (of_a_group() + [
            'category', 'yardstick', 'user_count', 'category_user_count', 'expected_preference_ratio',
            'output_preference_ratio', 'excess_disparity', 'excess_ci_low', 'excess_ci_high',
        ]) | join(', cells.') }},
        case
            when
                cells.verdict in ('within_drift', 'inconclusive') and cells.yardstick = 'history'
                and cells.q_value < 0.05 and abs(cells.excess_disparity) > settings.tolerance
                then case when cells.excess_disparity > 0 then 'amplified' else 'dampened' end
            else cells.verdict
        end as verdict
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

variances as (
    select
        arms.*,
        own.group_attribute,
        own.user_group,
        own.category,
        own.yardstick,
        own.q,
        other.q as baseline_q,
        -- The sum of (q z)^2 + (q' z')^2, and that of q z q' z', where q z = (b - q e) / sum(e).
        own.q * own.q * coalesce(own.excess_squares, 0) + other.q * other.q * coalesce(other.excess_squares, 0)
        + {{ unseen_variance('own', 'other') }} as squares,
        {{ paired_products('shared', 'own.q', 'other.q', 'own.sum_e * other.sum_e') }} as products,
        -- Where nothing is expected there is no q, so R's own margin stands in, as if the arms were independent.
        1.9599640 * sqrt(own.sum_bb / power(own.sum_m, 2) + other.sum_bb / power(other.sum_m, 2)) as share_margin,
        -- The luck of the two arms' seeds is taken as independent.
        coalesce(own.q * own.q * own.excess_added_variance + other.q * other.q * other.excess_added_variance, 0)
            as seed_variance,
        -- The degrees of freedom and the floor are those of the arm with fewer effective users.
        greatest(least(own.effective_count, other.effective_count), 2) as effective_count
    from arms
    inner join cells as own on arms.view_key = own.view_key
    left join cells as other
        on
            arms.baseline_view_key = other.view_key
            and {{ same(['group_attribute', 'user_group', 'category_key'], 'own', 'other') }}
    left join {{ ref('bias_audit', 'int_audit__shared_sums') }} as shared
        on {{ same_group('own', 'shared') }} and own.category_key = shared.category_key
),

errors as (
    select
        *,
        q - baseline_q as excess_difference,
        {{ freedom_with_replicates(
            '(squares - 2 * products)', 'effective_count - 1', 'seed_variance', 'most_seeds * seed_variance', 'most_seeds'
        ) }} as degrees_of_freedom,
        sqrt(seed_variance + greatest(squares - 2 * products, {{ least_variance('effective_count') }}))
            as standard_error,
        -- On opposite sides of 0, the difference says nothing of which is further from it. Their sum does.
        sqrt(seed_variance + greatest(
            squares - 2 * products * case when (q > 1) = (baseline_q > 1) then 1 else -1 end, 0
        )) as distance_error,
        {{ distance_from('yardstick', 'q - 1') }} - {{ distance_from('yardstick', 'baseline_q - 1') }} as further
    from variances
),

scored as (
    select
        *,
        {{ t_quantile('degrees_of_freedom') }} as t_quantile,
        abs(excess_difference) / standard_error as t_statistic
    from errors
),

tested as (
    {{ with_t_p_values('scored') }}
),

measured as (
    select
        adjusted.*,
        adjusted.excess_difference - adjusted.t_quantile * adjusted.standard_error as ci_low,
        adjusted.excess_difference + adjusted.t_quantile * adjusted.standard_error as ci_high,
        own.user_count,
        coalesce(other.user_count, 0) as baseline_user_count,
        own.excess_disparity,
        other.excess_disparity as baseline_excess_disparity,
        own.expected_preference_ratio,
        own.category_user_count,
        own_doubts.view_key is not null or other_doubts.view_key is not null as could_hide_a_change,
        adjusted.is_beyond_chance and abs(adjusted.excess_difference) > settings.tolerance as is_beyond_tolerance,
        (own.output_preference_ratio - own.expected_preference_ratio)
        - (other.output_preference_ratio - other.expected_preference_ratio) as share_difference,
        -- A repair of -7% to 0 is neither the same nor better by the tolerance, but it is shown not to be worse.
        least(own.category_user_count, coalesce(other.category_user_count, 0)) >= settings.min_group_size
        and case
            when {{ is_bound('own') }} then own.verdict = 'calibrated'
            when
                adjusted.further + adjusted.t_quantile * greatest(adjusted.standard_error, adjusted.distance_error)
                <= settings.tolerance
                then case other.verdict
                    when 'amplified' then own.excess_ci_low >= -settings.tolerance
                    when 'dampened' then own.excess_ci_high <= settings.tolerance
                    else true
                end
            else false
        end as is_no_worse,
        -- Before caveats.
        case
            -- A category that nobody chose has no excess, so it is judged by who introduces it.
            when
                own.verdict = 'introduced' and own.output_preference_ratio >= 2 * other.output_preference_ratio
                and other.user_count >= settings.min_group_size and other.expected_preference_ratio = 0 then 'worse'
            when least(own.category_user_count, coalesce(other.category_user_count, 0)) < settings.min_group_size
                then 'too_few_users'
            -- Of a floor or a ceiling, only a miss counts, and there is no tolerance.
            when {{ is_bound('own') }} or own.expected_preference_ratio = 0
                then case
                    {% for arm, rival, sign, verdict in sides %}
                        when
                            {{ is_target('own') }}
                            and {{ arm }}.verdict in ('amplified', 'dampened', 'introduced') and (
                                {{ rival }}.verdict = 'calibrated'
                                or (adjusted.is_beyond_chance and adjusted.further {{ sign }} 0)
                                or (
                                    {{ arm }}.verdict = 'introduced' and {{ arm }}.output_preference_ratio
                                    > {{ rival }}.output_preference_ratio + adjusted.share_margin
                                )
                            )
                            then '{{ verdict }}'
                    {% endfor %}
                    when own.verdict = 'calibrated' and other.verdict = 'calibrated' then 'same'
                    when own.verdict = other.verdict and {{ is_within_tolerance }} then 'same'
                    else 'inconclusive'
                end
            -- A disparity that is turned round is new, unless its logarithm is halved. Showing none is infinitely far.
            when
                adjusted.is_beyond_chance and least(own.verdict, other.verdict) = 'amplified'
                and greatest(own.verdict, other.verdict) = 'dampened' and adjusted.baseline_q > 0
                and coalesce(2 * abs(ln(nullif(adjusted.q, 0))) > abs(ln(nullif(adjusted.baseline_q, 0))), true)
                then 'worse'
            when
                adjusted.is_beyond_chance
                and abs(adjusted.further) > greatest(settings.tolerance, adjusted.t_quantile * adjusted.distance_error)
                then case when adjusted.further > 0 then 'worse' else 'better' end
            when {{ is_within_tolerance }} then 'same'
            else 'inconclusive'
        end as measured_verdict
    from ({{ with_q_values('tested') }}) as adjusted
    inner join verdicts as own on {{ same_mart_cell('adjusted', 'own') }}
    left join verdicts as other
        on
            adjusted.baseline_algorithm = other.algorithm
            and {{ same(['experiment', 'group_attribute', 'user_group', 'category'], 'adjusted', 'other') }}
    left join could_hide as own_doubts on {{ same_cell('adjusted', 'own_doubts') }}
    left join could_hide as other_doubts
        on
            adjusted.baseline_view_key = other_doubts.view_key
            and {{ same(['group_attribute', 'user_group', 'category'], 'adjusted', 'other_doubts') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
)

-- As long as the arms can be compared, which is for the judge to say.
select
    *,
    case when measured_verdict = 'same' and could_hide_a_change then 'inconclusive' else measured_verdict end as verdict
from measured
