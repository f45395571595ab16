{% set keys = ['experiment', 'algorithm', 'group_attribute', 'user_group', 'category'] %}

with

judged as (select * from {{ ref('bias_audit', 'int_audit__judged_cells') }}),

previous as (select * from {{ ref('bias_audit', 'int_audit__previous_cells') }}),

listed as (
    select {{ keys | join(', ') }}, finding_status as status, finding_direction as direction
    from judged
    where finding_status is not null

    -- An open finding whose algorithm, group or category has gone is listed once, or while that is flagged.
    union all
    select
        previous.{{ keys | join(', previous.') }},
        'unconfirmed' as status,
        previous.finding_direction as direction
    from previous
    left join judged on {{ same_mart_cell('previous', 'judged') }}
    where
        previous.is_open and previous.is_same_measure and judged.experiment is null
        and (previous.is_from_previous_run or (previous.is_recent and {{ has_shrunk('previous') }}))
),

entries as (
    select
        listed.*,
        accepted.reason,
        accepted.expires,
        listed.status in ('new', 'worsened', 'persisting') and {{ has_outgrown(
            'judged', 'coalesce(accepted.excess, sizes.excess_disparity)', 'sizes.output_preference_ratio'
        ) }} as is_outgrown
    from listed
    left join judged on {{ same_mart_cell('listed', 'judged') }}
    left join {{ ref('bias_audit', 'stg_audit__accepted') }} as accepted
        on {{ accepts('accepted', 'listed') }}
    left join {{ ref('bias_audit', 'int_audit__accepted_sizes') }} as sizes
        on accepted.entry_key = sizes.entry_key and {{ same_mart_cell('listed', 'sizes') }}
),

-- Of several acceptances that still fit, the one that lasts longest counts.
acceptances as (
    select
        *,
        row_number() over (partition by {{ keys | join(', ') }} order by is_outgrown asc, expires desc, reason asc)
            as entry_place
    from entries
),

described as (
    select
        acceptances.*,
        this_run.run_id,
        settings.fail_on,
        judged.verdict,
        judged.user_count,
        judged.expected_preference_ratio,
        judged.output_preference_ratio,
        judged.excess_disparity,
        judged.excess_ci_low,
        judged.excess_ci_high,
        judged.q_value,
        judged.caveats,
        judged.impact,
        judged.yardstick,
        previous.run_id as previous_run_id,
        case when previous.is_same_measure then previous.excess_disparity end as previous_excess_disparity,
        experiments.period_start,
        experiments.period_end,
        coalesce(not previous.has_same_settings, false) as has_settings_changed,
        -- The data is the same, or the last run's figures would have the same status under these settings.
        coalesce(not previous.has_same_settings and case acceptances.status
            when 'new'
                then
                    previous.is_same_data
                    or (not previous.is_open and {{ is_finding('previous', 'settings', kind='judged') }})
            when 'worsened' then previous.is_same_data
            when 'resolved'
                then
                    previous.is_same_data or {{ is_calibrated('previous', 'settings', 'judged') }}
                    or abs(previous.output_preference_ratio - previous.expected_preference_ratio)
                    < {{ least_change('judged', 'settings') }}
        end, false) as is_due_to_settings,
        {{ has_shrunk('acceptances') }} as has_input_shrunk,
        coalesce(acceptances.expires >= settings.run_at and not acceptances.is_outgrown, false) as is_accepted,
        acceptances.status in ('new', 'worsened', 'persisting') as is_confirmed,
        coalesce(judged.is_baseline, false) as is_baseline
    from acceptances
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on acceptances.experiment = experiments.experiment
    left join judged on {{ same_mart_cell('acceptances', 'judged') }}
    left join previous on {{ same_mart_cell('acceptances', 'previous') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
    where acceptances.entry_place = 1
)

select
    *,
    reason as accepted_reason,
    expires as accepted_until,
    not is_accepted and case fail_on
        -- A gate must not open merely because the input is cut short.
        when 'any' then is_confirmed or (has_input_shrunk and status != 'pending')
        -- When an acceptance runs out or is outgrown, its finding is news again.
        when 'new' then (status in ('new', 'worsened') and not is_baseline) or (is_confirmed and expires is not null)
        else false
    end as is_breach,
    is_outgrown as has_outgrown_acceptance
from described
