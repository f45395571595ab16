-- This run's rows of audit_history. A finding opens only when its whole interval is beyond the
-- tolerance, and closes only when it is back inside, so a steady disparity cannot flap.
with

shrunk as (
    select distinct
        experiment,
        algorithm
    from {{ ref('bias_audit', 'int_audit__shrinkage') }}
),

evidence as (
    select
        cells.*,
        settings.run_id,
        settings.run_at,
        case when cells.verdict = 'dampened' then 'down' else 'up' end as direction,
        {{ is_finding('cells', 'settings') }}
        and cells.verdict in ('amplified', 'dampened', 'introduced') as is_finding,
        cells.verdict = 'calibrated' or (
            cells.user_count >= settings.min_group_size
            and abs(cells.output_preference_ratio - cells.expected_preference_ratio)
            < settings.min_share_change
        ) as is_cleared
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    cross join {{ ref('bias_audit', 'input_audit__settings') }} as settings
),

judged as (
    select
        evidence.*,
        shrunk.algorithm is not null as has_input_shrunk,
        case
            when evidence.is_finding then evidence.direction
            when previous.is_open then previous.finding_direction
        end as finding_direction,
        case
            when
                evidence.is_finding
                and not coalesce(previous.is_open and previous.finding_direction = evidence.direction, false)
                then 'new'
            when
                evidence.is_finding and evidence.direction = 'up'
                and evidence.excess_ci_low > previous.excess_ci_high
                then 'worsened'
            when
                evidence.is_finding and evidence.direction = 'down'
                and evidence.excess_ci_high < previous.excess_ci_low
                then 'worsened'
            when evidence.is_finding then 'persisting'
            when not coalesce(previous.is_open, false) then null
            when evidence.is_cleared and shrunk.algorithm is null then 'resolved'
            when evidence.is_cleared or evidence.verdict = 'too_few_users' then 'unconfirmed'
            -- Astride the tolerance, but still clearly on the same side of zero.
            when previous.finding_direction = 'up' and evidence.excess_ci_low > 0 then 'persisting'
            when previous.finding_direction = 'down' and evidence.excess_ci_high < 0 then 'persisting'
            else 'unconfirmed'
        end as finding_status
    from evidence
    left join {{ ref('bias_audit', 'int_audit__previous_cells') }} as previous
        on {{ same_mart_cell('evidence', 'previous') }}
    left join shrunk on {{ same(['experiment', 'algorithm'], 'evidence', 'shrunk') }}
)

select
    judged.*,
    experiments.period_start,
    experiments.period_end,
    experiments.settings_fingerprint,
    cohorts.interaction_count
from judged
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on judged.experiment = experiments.experiment
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
    on {{ same(['experiment', 'group_attribute', 'user_group'], 'judged', 'cohorts') }}
