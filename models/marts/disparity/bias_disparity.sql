with

cells as (
    select
        estimates.*,
        systems.experiment,
        systems.algorithm,
        p_values.p_value
    from {{ ref('bias_audit', 'int_audit__estimates') }} as estimates
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
        on estimates.system_key = systems.system_key
    inner join {{ ref('bias_audit', 'int_audit__p_values') }} as p_values
        on {{ same_cell('estimates', 'p_values') }}
    where systems.role = 'audited' and not estimates.is_rest
),

adjusted as (
    {{ with_q_values('cells') }}
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.category,
    adjusted.user_count,
    adjusted.category_user_count,
    adjusted.slot_count,
    categories.catalog_share,
    adjusted.input_preference_ratio,
    adjusted.output_preference_ratio,
    adjusted.bias_disparity,
    adjusted.ci_low,
    adjusted.ci_high,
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
        when adjusted.expected_preference_ratio = 0 then 'introduced'
        when adjusted.q_value < 0.05 and adjusted.excess_disparity > settings.tolerance
            then 'amplified'
        when adjusted.q_value < 0.05 and adjusted.excess_disparity < -settings.tolerance
            then 'dampened'
        when
            adjusted.excess_ci_low >= -settings.tolerance
            and adjusted.excess_ci_high <= settings.tolerance
            then 'calibrated'
        else 'inconclusive'
    end as verdict
from adjusted
inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
    on adjusted.experiment = categories.experiment and adjusted.category = categories.category
left join {{ ref('bias_audit', 'int_audit__fold_spread') }} as spread
    on {{ same_cell('adjusted', 'spread') }}
cross join {{ ref('bias_audit', 'input_audit__settings') }} as settings
