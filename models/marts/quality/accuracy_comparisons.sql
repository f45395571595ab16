-- The paired t test, over the users who have a score under both algorithms.
with

differences as (
    select
        means.*,
        systems.experiment,
        systems.algorithm,
        baseline.algorithm as baseline_algorithm,
        case when means.margin is not null then abs(means.score) / means.standard_error end as t_statistic
    from {{ ref('bias_audit', 'int_audit__score_estimates') }} as means
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on means.system_key = systems.system_key
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as baseline on systems.baseline_key = baseline.system_key
    where means.basis = 'difference'
),

tested as (
    select
        *,
        t_p_value as p_value
    from ({{ with_t_p_values('differences') }}) as with_p_values
),

adjusted as (
    {{ with_q_values('tested') }}
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.measure,
    adjusted.baseline_algorithm,
    adjusted.user_count,
    adjusted.score as difference,
    adjusted.score - adjusted.margin as ci_low,
    adjusted.score + adjusted.margin as ci_high,
    adjusted.standard_error,
    adjusted.degrees_of_freedom,
    adjusted.p_value,
    adjusted.q_value,
    case
        when adjusted.user_count < settings.min_group_size then 'too_few_users'
        when adjusted.q_value < 0.05 and (adjusted.score > 0) = (adjusted.measure != 'miscalibration') then 'better'
        when adjusted.q_value < 0.05 then 'worse'
        else 'inconclusive'
    end as verdict
from adjusted
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
