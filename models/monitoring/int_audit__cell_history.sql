{{ config(materialized='view') }}

-- This run's rows of audit_history.
select
    cells.*,
    this_run.run_id,
    this_run.run_at,
    experiments.period_start,
    experiments.period_end,
    experiments.settings_fingerprint,
    cohorts.interaction_count,
    judged.status as finding_status,
    judged.direction as finding_direction
from {{ ref('bias_audit', 'bias_disparity') }} as cells
inner join {{ ref('bias_audit', 'int_audit__judged') }} as judged
    on {{ same_mart_cell('cells', 'judged') }} and judged.check_name = 'disparity'
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on cells.experiment = experiments.experiment
inner join {{ ref('bias_audit', 'int_audit__cohort_sizes') }} as cohorts
    on {{ same(['experiment', 'group_attribute', 'user_group'], 'cells', 'cohorts') }}
cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
