-- The last word on each cell before this run, whichever earlier run it came from.
with

earlier as (
    select
        history.*,
        row_number() over (
            partition by
                history.experiment, history.algorithm, history.group_attribute, history.user_group,
                history.category
            order by {{ most_recent_first('history', 'experiments') }}
        ) as cell_age,
        dense_rank() over (
            partition by history.experiment order by {{ most_recent_first('history', 'experiments') }}
        ) as run_age
    from {{ ref('bias_audit', 'audit_history') }} as history
    inner join {{ ref('bias_audit', 'audit_runs') }} as runs on history.run_id = runs.run_id
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on history.experiment = experiments.experiment
    where coalesce(history.period_end <= experiments.period_end, true)
)

select
    *,
    run_age = 1 as is_from_previous_run,
    coalesce(finding_status != 'resolved', false) as is_open
from earlier
where cell_age = 1
