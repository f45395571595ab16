-- This run's rows of audit_history. A finding opens only when its whole interval is beyond the
-- tolerance, and closes only when it is back inside, so a steady disparity does not flap.
-- depends_on: {{ ref('bias_audit', 'int_audit__list_errors') }}
with

-- These put the excess itself in doubt. The top slots show another measure, so they keep no finding open.
doubted as (
    select distinct
        algorithms.experiment,
        algorithms.algorithm,
        caveats.group_attribute,
        caveats.user_group,
        caveats.category
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }} as caveats
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on caveats.view_key = algorithms.view_key
    where caveats.can_hide and caveats.caveat != 'top_slots'
),

evidence as (
    select
        cells.*,
        this_run.run_id,
        this_run.run_at,
        {{ least_change('cells', 'settings') }} as min_share_change,
        settings.tolerance,
        settings.confirm_runs,
        settings.first_run = 'baseline' and settings.fail_on = 'new' and previous_runs.experiment is null
        and this_run.history_elsewhere is null as is_baseline,
        experiments.period_start,
        experiments.period_end,
        experiments.settings_fingerprint,
        case when cells.verdict = 'dampened' then 'down' else 'up' end as direction,
        cells.verdict in ('amplified', 'dampened', 'introduced') as is_flagged,
        {{ is_finding('cells', 'settings') }} as is_large,
        {{ is_finding('cells', 'settings', times=2) }} as is_twice_as_large,
        cells.user_count >= settings.min_group_size as has_enough_users,
        cells.verdict = 'calibrated' or (cells.verdict = 'inconclusive' and {{ is_calibrated('cells', 'settings') }})
            as is_inside,
        doubted.experiment is not null as is_doubted,
        abs(cells.output_preference_ratio - cells.expected_preference_ratio) as share_change,
        {{ has_shrunk('cells') }} as has_input_shrunk,
        ages.is_too_old,
        cohorts.interaction_count
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cells.experiment = experiments.experiment
    inner join {{ ref('bias_audit', 'int_audit__log_ages') }} as ages on cells.experiment = ages.experiment
    inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
        on {{ same(['experiment', 'group_attribute', 'user_group'], 'cells', 'cohorts') }}
    left join doubted on {{ same_mart_cell('cells', 'doubted') }}
    left join {{ ref('bias_audit', 'int_audit__earlier_runs') }} as previous_runs
        on cells.experiment = previous_runs.experiment and previous_runs.run_age = 1
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
),

compared as (
    select
        evidence.*,
        evidence.is_flagged and evidence.is_large as is_finding,
        case when previous.is_open then previous.finding_direction end as open_direction,
        previous.is_same_measure,
        -- A cell that is still flagged must fall well under the minimum, or it would flap there.
        not evidence.is_doubted and (evidence.is_inside is true or (
            evidence.has_enough_users and evidence.share_change < evidence.min_share_change / case
                when evidence.is_flagged and previous.has_same_settings then 2
                else 1
            end
        )) as is_cleared,
        -- The last alert counts too, or a slow drift would never raise another.
        case
            when not previous.is_same_measure then false
            when evidence.direction = 'down'
                then evidence.excess_ci_high < greatest(previous.excess_ci_low, previous.alert_ci_low)
            when evidence.excess_ci_low > least(previous.excess_ci_high, previous.alert_ci_high) then true
            -- A category that nobody chose has no interval.
            when evidence.excess_ci_low is null or previous.alert_ci_high is null
                then evidence.output_preference_ratio >= 2 * previous.alert_output_ratio
        end as is_worse,
        -- A marginal change waits until confirm_runs runs have seen it. A large one does not.
        evidence.is_baseline or evidence.excess_ci_low is null
        or case when previous.finding_direction = evidence.direction then previous.wait_count else 0 end
        >= evidence.confirm_runs - 1
        or (evidence.is_twice_as_large and coalesce(abs(previous.excess_disparity) <= 2 * evidence.tolerance, true))
        or evidence.tolerance < case
            when evidence.direction = 'down'
                then greatest(previous.excess_ci_low, previous.alert_ci_low) - evidence.excess_ci_high
            else evidence.excess_ci_low - least(previous.excess_ci_high, previous.alert_ci_high)
        end as is_sure
    from evidence
    left join {{ ref('bias_audit', 'int_audit__previous_cells') }} as previous
        on {{ same_mart_cell('evidence', 'previous') }}
)

select
    *,
    case when is_finding then direction when is_same_measure then open_direction end as finding_direction,
    case
        when is_finding and direction != open_direction then 'new'
        when is_finding and open_direction is null
            then case when is_sure or is_twice_as_large then 'new' else 'pending' end
        when is_finding and is_worse and is_sure then 'worsened'
        when is_finding then 'persisting'
        -- Under another measure the system has not changed, so nothing worsens or is resolved.
        when open_direction is null or not is_same_measure then null
        when is_cleared and not has_input_shrunk and not is_too_old then 'resolved'
        when is_cleared or verdict = 'too_few_users' then 'unconfirmed'
        -- No longer enough to open a finding, but still clearly on the same side of zero.
        when open_direction = 'up' and (excess_ci_low > 0 or verdict = 'introduced') then 'persisting'
        when open_direction = 'down' and excess_ci_high < 0 then 'persisting'
        else 'unconfirmed'
    end as finding_status
from compared
