{{ config(materialized='view') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
select
    members.experiment,
    kept.experiment_key,
    kept.user_key,
    members.segment_key,
    kept.item_key,
    kept.rating,
    kept.occurred_at
from {{ ref('bias_audit', 'int_audit__kept_interactions') }} as kept
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on kept.experiment_key = members.experiment_key and kept.user_key = members.user_key
