with

comparisons as (select * from {{ ref('bias_audit', 'int_audit__comparisons') }}),

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

accepted as (
    select distinct
        cells.experiment,
        cells.algorithm,
        cells.group_attribute,
        cells.user_group,
        cells.category
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join {{ ref('bias_audit', 'stg_audit__accepted') }} as entries on {{ accepts('entries', 'cells') }}
    cross join settings
    where entries.expires >= settings.run_at and not {{ has_outgrown('cells', 'entries.excess') }}
)

select
    comparisons.experiment,
    comparisons.algorithm,
    comparisons.group_attribute,
    comparisons.user_group,
    comparisons.category,
    comparisons.baseline_algorithm,
    comparisons.user_count,
    comparisons.baseline_user_count,
    comparisons.excess_disparity,
    comparisons.baseline_excess_disparity,
    comparisons.excess_difference,
    comparisons.ci_low,
    comparisons.ci_high,
    comparisons.p_value,
    comparisons.q_value,
    comparisons.verdict,
    comparisons.share_difference,
    comparisons.shared_day_share,
    settings.fail_on = 'regression' and comparisons.verdict = 'worse' and accepted.experiment is null
    and abs(comparisons.share_difference) >= settings.min_share_change as is_breach,
    comparisons.user_count * abs(comparisons.share_difference) as impact
from comparisons
left join accepted on {{ same_mart_cell('comparisons', 'accepted') }}
cross join settings
