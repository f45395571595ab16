-- The figures come from int_audit__estimates, and docs/architecture.md follows them back to the lists.
with

caveats as (
    select
        view_key,
        group_attribute,
        user_group,
        category,
        {{ joined_names('caveat') }} as caveats,
        bool_or(can_hide) as can_hide
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }}
    group by view_key, group_attribute, user_group, category
),

-- The range that would be fair if nothing drifted.
undrifted as (
    select
        fair.view_key,
        fair.category_key,
        fair.yardstick,
        case when fair.drift_down < 0 then -settings.tolerance else fair.fair_low end as fair_low,
        case when fair.drift_up > 0 then settings.tolerance else fair.fair_high end as fair_high
    from {{ ref('bias_audit', 'int_audit__fair_ranges') }} as fair
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

-- On real logs most cells are off by some drift, so a test against 0 alone would let chance through. The second test
-- is against the drift, which has a margin of its own.
scored as (
    select
        estimates.*,
        algorithms.experiment,
        algorithms.algorithm,
        algorithms.seed_count,
        1.9599640 * sign(estimates.excess_disparity) * ln(nullif(estimates.excess_quotient, 0) / (1 + estimates.drift))
        / sqrt(power(estimates.excess_margin, 2) + power(estimates.drift_margin, 2)) as drift_z
    from {{ ref('bias_audit', 'int_audit__cells') }} as estimates
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on estimates.view_key = algorithms.view_key
),

tested as (
    select
        *,
        case
            when drift_z is null then p_value
            when drift_z < 0 then 1
            else greatest(p_value, {{ normal_p_value('drift_z') }})
        end as drift_p_value
    from scored
),

twice_tested as (
    {{ with_q_values('(' ~ with_q_values('tested', 'drift_') ~ ')') }}
),

-- A cell with no drift to allow for has only the first test.
cells as (
    select
        *,
        case when drift is null then is_beyond_chance else is_beyond_drift_chance end as is_clear
    from twice_tested
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.category,
    adjusted.user_count,
    adjusted.category_user_count,
    cast(adjusted.slot_count as bigint) as slot_count,
    categories.catalog_share,
    adjusted.input_preference_ratio,
    adjusted.output_preference_ratio,
    adjusted.bias_disparity,
    -- The pooled input ratio hangs on the largest weights, which a sample cannot bound. The excess does not.
    case when experiments.history_weight != 'weight' then adjusted.ci_low end as ci_low,
    case when experiments.history_weight != 'weight' then adjusted.ci_high end as ci_high,
    spread.bias_disparity_fold_sd,
    adjusted.mean_user_bias_disparity,
    adjusted.expected_preference_ratio,
    adjusted.excess_disparity,
    adjusted.excess_ci_low,
    adjusted.excess_ci_high,
    spread.excess_disparity_fold_sd,
    adjusted.p_value,
    adjusted.q_value,
    case
        -- Those who meet the category are some of the group, so this covers small groups too.
        when adjusted.category_user_count < settings.min_group_size then 'too_few_users'
        when {{ is_introduced('adjusted') }} then 'introduced'
        when
            case
                when {{ is_bound('adjusted') }} then {{ is_finding('adjusted', 'settings') }}
                else adjusted.is_clear and not {{ is_fair('adjusted.excess_disparity', 'adjusted') }}
            end
            then case when adjusted.excess_disparity > 0 then 'amplified' else 'dampened' end
        when caveats.can_hide then 'inconclusive'
        when adjusted.is_beyond_chance and {{ is_within_drift('adjusted', 'settings') }} then 'within_drift'
        when {{ is_inside('adjusted', 'undrifted') }} then 'calibrated'
        -- Every single user got exactly the bound, as under a rule of four slots in ten.
        when
            {{ is_bound('adjusted') }} and abs(adjusted.excess_disparity) < 1e-9
            and adjusted.excess_squares * adjusted.user_count < 1e-9 then 'calibrated'
        else 'inconclusive'
    end as verdict,
    case when adjusted.sum_n is not null then adjusted.sum_a end as chosen_sum,
    adjusted.sum_n as chosen_total,
    adjusted.sum_b as shown_sum,
    adjusted.sum_m as shown_total,
    adjusted.sum_e as expected_sum,
    adjusted.excess_standard_error,
    adjusted.degrees_of_freedom,
    caveats.caveats,
    coalesce(caveats.can_hide, false) as is_all_clear_withheld,
    adjusted.seed_count,
    adjusted.user_count * {{ distance_from(
        'adjusted.yardstick', 'adjusted.output_preference_ratio - adjusted.expected_preference_ratio'
    ) }} as impact,
    adjusted.yardstick,
    adjusted.fair_low,
    adjusted.fair_high,
    adjusted.is_beyond_chance and {{ is_finding('adjusted', 'settings', kind='undrifted') }}
    and not (adjusted.is_clear and {{ is_finding('adjusted', 'settings') }}) as is_excused_by_drift,
    case when adjusted.drift is null then adjusted.q_value else adjusted.drift_q_value end as drift_q_value
from cells as adjusted
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on adjusted.experiment = experiments.experiment
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
    on adjusted.category_key = categories.category_key and categories.is_first_item
left join {{ ref('bias_audit', 'int_audit__fold_spread') }} as spread
    on {{ same_group('adjusted', 'spread') }} and adjusted.category_key = spread.category_key
inner join undrifted on {{ same(['view_key', 'category_key'], 'adjusted', 'undrifted') }}
left join caveats on {{ same_cell('adjusted', 'caveats') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
