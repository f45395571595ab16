-- A user's z is as in the excess interval, and 0 where they had no list. The difference of two
-- excesses has the variance sum(d^2), with d = (R / E) z - (R' / E') z'. So users in both arms are
-- paired, and users in one are independent.
with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

cells as (select * from {{ ref('bias_audit', 'bias_disparity') }}),

arms as (
    select
        own.system_key,
        own.experiment,
        own.algorithm,
        baseline.system_key as baseline_key,
        baseline.algorithm as baseline_algorithm,
        greatest(own.seed_count, baseline.seed_count) as seed_count
    from {{ ref('bias_audit', 'int_audit__systems') }} as own
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as baseline on own.baseline_key = baseline.system_key
    where own.role = 'audited'
),

counts as (
    select * from {{ ref('bias_audit', 'int_audit__user_counts') }}
    where {{ 'true' if audit_settings().has_comparisons else 'false' }}
),

-- Sums of products over the users who are in both arms.
shared as (
    select
        {{ group_key() }},
        own.category_key,
        sum(own.b * other.b) as sum_bb,
        sum(own.b * other.e) as sum_be,
        sum(own.e * other.b) as sum_eb,
        sum(own.e * other.e) as sum_ee
    from counts as own
    inner join arms on own.system_key = arms.system_key
    inner join counts as other
        on arms.baseline_key = other.system_key and {{ same(['user_key', 'category_key'], 'own', 'other') }}
    {{ join_groups('own') }}
    group by {{ group_key() }}, own.category_key
),

-- Arms that were served on different days also differ by whatever changed between those days.
days as (
    select
        system_key,
        cast(served_at as date) as served_on,
        {{ ratio('count(*)', 'sum(count(*)) over (partition by system_key)') }} as slot_share
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where
        served_at is not null and system_key in (
            select arms.system_key from arms
            union all
            select arms.baseline_key from arms
        )
    group by system_key, cast(served_at as date)
),

overlaps_in_time as (
    select
        arms.system_key,
        sum(least(own.slot_share, coalesce(other.slot_share, 0))) as shared_day_share
    from arms
    inner join days as own on arms.system_key = own.system_key
    left join days as other on arms.baseline_key = other.system_key and own.served_on = other.served_on
    where arms.baseline_key in (select days.system_key from days)
    group by arms.system_key
),

-- The luck of the two arms' seeds is taken as independent.
luck as (
    select
        arms.system_key,
        fits.group_attribute,
        fits.user_group,
        fits.category,
        sum(power(1 + fits.excess_disparity, 2) * fits.excess_seed_variance) as seed_variance
    from {{ ref('bias_audit', 'int_audit__estimates') }} as fits
    inner join arms on fits.system_key in (arms.system_key, arms.baseline_key)
    where fits.basis = 'group' and fits.excess_seed_variance > 0
    group by arms.system_key, fits.group_attribute, fits.user_group, fits.category
),

-- With q = R / E and x = b / sum(e) - q e / sum(e), d is x - x'.
variances as (
    select
        arms.*,
        own.group_attribute,
        own.user_group,
        own.category,
        coalesce(luck.seed_variance, 0) as seed_variance,
        {{ ratio('own.b', 'own.e') }} as q,
        {{ ratio('other.b', 'other.e') }} as baseline_q,
        {% for side in ['own', 'other'] %}
            {% set q = '{0}.b / nullif({0}.e, 0)'.format(side) %}
            {{ ratio(
                '{0}.sum_bb - 2 * {1} * {0}.sum_be + power({1}, 2) * {0}.sum_ee'.format(side, q),
                '{0}.e * {0}.e'.format(side)
            ) }} as {{ side }}_squares,
        {% endfor %}
        coalesce({{ ratio(
            'shared.sum_bb - other.b / nullif(other.e, 0) * shared.sum_be - own.b / nullif(own.e, 0)'
            ~ ' * (shared.sum_eb - other.b / nullif(other.e, 0) * shared.sum_ee)', 'own.e * other.e'
        ) }}, 0) as products,
        -- As for one excess: Kish's effective number of users, in the arm that has fewer.
        greatest(floor(least(
            {{ ratio('own.met_m * own.met_m', 'own.met_mm') }},
            {{ ratio('other.met_m * other.met_m', 'other.met_mm') }}
        ) + 0.5), 2) as effective_count
    from arms
    inner join {{ ref('bias_audit', 'int_audit__cell_sums') }} as own
        on arms.system_key = own.system_key and own.basis = 'group'
    left join {{ ref('bias_audit', 'int_audit__cell_sums') }} as other
        on
            arms.baseline_key = other.system_key and other.basis = 'group'
            and {{ same(['group_attribute', 'user_group', 'category_key'], 'own', 'other') }}
    left join shared on {{ same_group('own', 'shared') }} and own.category_key = shared.category_key
    left join luck on {{ same_cell('own', 'luck') }}
),

errors as (
    select
        *,
        q - baseline_q as excess_difference,
        {{ freedom_with_seeds(
            '(own_squares + other_squares - 2 * products)', 'effective_count - 1',
            'seed_variance', 'seed_count * seed_variance', 'seed_count'
        ) }} as degrees_of_freedom,
        sqrt(seed_variance + greatest(
            own_squares + other_squares - 2 * products, power({{ ratio(1.5, 'effective_count') }}, 2)
        )) as standard_error,
        -- On opposite sides of 0, the difference says nothing of which is further from it. Their sum does.
        sqrt(seed_variance + greatest(
            own_squares + other_squares - 2 * products * case when (q > 1) = (baseline_q > 1) then 1 else -1 end, 0
        )) as distance_error,
        abs(q - 1) - abs(baseline_q - 1) as further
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
    select
        *,
        t_p_value as p_value
    from ({{ with_t_p_values('scored') }}) as with_p_values
),

judged as (
    select
        adjusted.*,
        own.user_count,
        coalesce(other.user_count, 0) as baseline_user_count,
        own.excess_disparity,
        other.excess_disparity as baseline_excess_disparity,
        overlaps_in_time.shared_day_share,
        (own.output_preference_ratio - own.expected_preference_ratio)
        - (other.output_preference_ratio - other.expected_preference_ratio) as share_difference,
        case
            -- A category that nobody chose has no excess, so it is judged by who introduces it.
            when
                own.verdict = 'introduced' and own.output_preference_ratio >= 2 * other.output_preference_ratio
                and other.user_count >= settings.min_group_size and other.expected_preference_ratio = 0
                and coalesce(overlaps_in_time.shared_day_share, 1) >= 0.8 then 'worse'
            when least(own.category_user_count, coalesce(other.category_user_count, 0)) < settings.min_group_size
                then 'too_few_users'
            when overlaps_in_time.shared_day_share < 0.8 then 'inconclusive'
            when
                adjusted.q_value < 0.05
                and abs(adjusted.further) > greatest(settings.tolerance, adjusted.t_quantile * adjusted.distance_error)
                then case when adjusted.further > 0 then 'worse' else 'better' end
            when
                abs(adjusted.excess_difference) + adjusted.t_quantile * adjusted.standard_error <= settings.tolerance
                and not (own.is_all_clear_withheld or other.is_all_clear_withheld) then 'same'
            else 'inconclusive'
        end as verdict
    from ({{ with_q_values('tested') }}) as adjusted
    inner join cells as own on {{ same_mart_cell('adjusted', 'own') }}
    left join cells as other
        on
            adjusted.baseline_algorithm = other.algorithm
            and {{ same(['experiment', 'group_attribute', 'user_group', 'category'], 'adjusted', 'other') }}
    left join overlaps_in_time on adjusted.system_key = overlaps_in_time.system_key
    cross join settings
),

accepted as (
    select distinct
        judged.system_key,
        judged.group_attribute,
        judged.user_group,
        judged.category
    from judged
    inner join {{ ref('bias_audit', 'stg_audit__accepted') }} as entries on {{ accepts('entries', 'judged') }}
    inner join cells on {{ same_mart_cell('judged', 'cells') }}
    cross join settings
    where entries.expires >= settings.run_at and not {{ has_outgrown('cells', 'entries.excess') }}
)

select
    judged.experiment,
    judged.algorithm,
    judged.group_attribute,
    judged.user_group,
    judged.category,
    judged.baseline_algorithm,
    judged.user_count,
    judged.baseline_user_count,
    judged.excess_disparity,
    judged.baseline_excess_disparity,
    judged.excess_difference,
    judged.excess_difference - judged.t_quantile * judged.standard_error as ci_low,
    judged.excess_difference + judged.t_quantile * judged.standard_error as ci_high,
    judged.p_value,
    judged.q_value,
    judged.verdict,
    judged.share_difference,
    judged.shared_day_share,
    settings.fail_on = 'regression' and judged.verdict = 'worse' and accepted.system_key is null
    and abs(judged.share_difference) >= settings.min_share_change as is_breach
from judged
left join accepted on {{ same_cell('judged', 'accepted') }}
cross join settings
