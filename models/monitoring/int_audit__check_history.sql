{{ config(materialized='view') }}

-- This run's rows of audit_check_history: every check but those of a cell or of a whole experiment.
{% set side = "case when judged.outcome = 'raised' then judged.direction end" %}

select
    judged.*,
    this_run.run_id,
    this_run.run_at,
    {{ towards(side, 'judged', 'size') }} as distance,
    {{ towards(side, 'judged', 'near') }} as distance_low,
    {{ towards(side, 'judged', 'far') }} as distance_high
from {{ ref('bias_audit', 'int_audit__judged') }} as judged
cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
where judged.algorithm is not null and judged.category is null
