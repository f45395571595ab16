with

previous as (
    select
        *,
        ci_low as excess_ci_low,
        ci_high as excess_ci_high
    from {{ ref('bias_audit', 'int_audit__last_results') }}
),

findings as (
    select
        judged.experiment,
        judged.algorithm,
        judged.group_attribute,
        judged.user_group,
        judged.category,
        cells.verdict,
        judged.status,
        cells.user_count,
        cells.expected_preference_ratio,
        cells.output_preference_ratio,
        cells.excess_disparity,
        cells.excess_ci_low,
        cells.excess_ci_high,
        cells.q_value,
        cells.impact,
        case when previous.is_same_measure then previous.estimate end as previous_excess_disparity,
        coalesce(not previous.has_same_settings, false) as has_settings_changed,
        judged.has_input_shrunk,
        judged.is_accepted,
        judged.accepted_reason,
        judged.accepted_until,
        judged.accepted_excess,
        judged.gate_reason is not null as is_breach,
        experiments.period_start,
        experiments.period_end,
        this_run.run_id,
        previous.run_id as previous_run_id,
        cells.caveats,
        members.story_id,
        -- The data is the same, or the last run's figures would have the same status under these settings.
        coalesce(not previous.has_same_settings and case judged.status
            when 'new'
                then
                    previous.is_same_data
                    or (previous.open_direction is null and {{ is_finding('previous', 'settings', kind='cells') }})
            when 'worsened' then previous.is_same_data
            when 'resolved'
                then
                    previous.is_same_data or {{ is_inside('previous', 'cells') }}
                    or previous.share_change < {{ least_change('cells', 'settings') }}
        end, false) as is_due_to_settings,
        judged.has_outgrown_acceptance,
        cells.yardstick
    from {{ ref('bias_audit', 'int_audit__judged') }} as judged
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on judged.experiment = experiments.experiment
    inner join {{ ref('bias_audit', 'int_audit__story_members') }} as members
        on {{ same_mart_cell('judged', 'members') }}
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ same_mart_cell('judged', 'cells') }}
    left join previous on {{ same(['check_name', 'place_key'], 'judged', 'previous') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
    where judged.check_name = 'disparity' and judged.status is not null
),

closed as (
    {{ closed_experiments() }}
)

select
    findings.*,
    {{ headline_of(
        'findings', audit_settings(), 'cohorts.is_of_lists', 'closed.experiment is not null'
    ) }} as headline
from findings
left join {{ ref('bias_audit', 'int_audit__cohort_sizes') }} as cohorts
    on {{ same(['experiment', 'group_attribute', 'user_group'], 'findings', 'cohorts') }}
left join closed on findings.experiment = closed.experiment
