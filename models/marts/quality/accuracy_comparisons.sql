-- The paired t test, over the users who have a score under both algorithms.
with

differences as (
    select
        means.*,
        algorithms.experiment,
        algorithms.algorithm,
        baseline.algorithm as baseline_algorithm,
        case when means.margin is not null then abs(means.score) / means.standard_error end as t_statistic
    from {{ ref('bias_audit', 'int_audit__score_estimates') }} as means
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on means.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as baseline
        on algorithms.baseline_view_key = baseline.view_key
    where means.basis = 'difference'
),

tested as (
    {{ with_t_p_values('differences') }}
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
        when adjusted.is_beyond_chance and (adjusted.score > 0) = (adjusted.measure != 'miscalibration') then 'better'
        when adjusted.is_beyond_chance then 'worse'
        else 'inconclusive'
    end as verdict
from ({{ with_q_values('tested') }}) as adjusted
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
