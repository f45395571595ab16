{{ config(enabled=audit_settings().is_enabled) }}

with

totals as (
    select
        experiment,
        group_attribute,
        sum(user_count) as user_count
    from {{ ref('bias_audit', 'cohorts') }}
    group by experiment, group_attribute
)

select experiment
from totals
group by experiment
having min(user_count) != max(user_count)
