{{ config(materialized='view') }}

-- This run's rows of audit_check_history: every check but those of a cell or of a whole experiment.
select
    judged.*,
    this_run.run_id,
    this_run.run_at,
    {% for name, end in {'distance': 'size', 'distance_low': 'near', 'distance_high': 'far'}.items() %}
        {{ towards("case when judged.outcome = 'raised' then judged.direction end", 'judged', end) }}
            as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('bias_audit', 'int_audit__judged') }} as judged
cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
where judged.algorithm is not null and judged.category is null
