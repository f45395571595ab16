with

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
),

-- Accepting such a caveat says that the arms can be compared after all.
incomparable as (
    select distinct
        caveats.view_key,
        caveats.group_attribute,
        caveats.user_group
    from {{ ref('bias_audit', 'int_audit__arm_caveats') }} as caveats
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on caveats.view_key = algorithms.view_key
    cross join settings
    left join {{ ref('bias_audit', 'stg_audit__accepted') }} as entries
        on
            caveats.caveat = entries.check_name and settings.run_at <= entries.expires
            and {{ covers('entries', 'algorithms', ['experiment', 'algorithm']) }}
    where entries.entry_key is null
),

comparisons as (
    select
        measured.*,
        arms.shared_day_share,
        incomparable.view_key is null as is_comparable,
        case
            when measured.measured_verdict = 'too_few_users' then 'too_few_users'
            when incomparable.view_key is not null then 'inconclusive'
            when measured.measured_verdict = 'same' and measured.could_hide_a_change then 'inconclusive'
            else measured.measured_verdict
        end as verdict
    from {{ ref('bias_audit', 'int_audit__comparisons') }} as measured
    left join incomparable on {{ same_group('measured', 'incomparable') }}
    left join {{ ref('bias_audit', 'int_audit__arms') }} as arms
        on measured.view_key = arms.view_key and arms.group_attribute = 'all'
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
    and abs(comparisons.share_difference) >= {{ least_change('comparisons', 'settings') }} as is_breach,
    comparisons.user_count * abs(comparisons.share_difference) as impact,
    comparisons.is_comparable and comparisons.verdict != 'too_few_users'
    and (comparisons.is_beyond_tolerance or comparisons.verdict = 'worse') as has_changed,
    comparisons.verdict = 'worse' and accepted.experiment is not null as is_accepted,
    comparisons.is_comparable
from comparisons
left join accepted on {{ same_mart_cell('comparisons', 'accepted') }}
cross join settings
