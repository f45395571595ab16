{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
{% set is_temporal = 'temporal' in audit_settings().experiments.values() | map(attribute='split.method') %}

select
    {{ error_columns(1, "'audit_experiments.' || experiment || ' has a temporal split, but no '
        || 'interaction is later than ' || last_training_at || ', so none can be held out. '
        || 'Check occurred_at, or use another split.'") }}
from {{ ref('bias_audit', 'int_audit__splits') }}
where last_training_at is not null and {{ is_temporal }}
group by experiment, last_training_at
having count(fold) = 0
