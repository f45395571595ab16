-- Every attribute of users must divide all of an experiment's users, and a missing one divides none.
{{ config(enabled=audit_settings().is_enabled, meta=checked_asset('cohorts')) }}

with

attributes as (
    select distinct
        experiment,
        group_attribute
    from {{ ref('bias_audit', 'int_audit__groups') }}
    where not is_cut
),

totals as (
    select
        attributes.experiment,
        attributes.group_attribute,
        coalesce(sum(cohorts.user_count), 0) as user_count
    from attributes
    left join {{ ref('bias_audit', 'cohorts') }} as cohorts
        on {{ same(['experiment', 'group_attribute'], 'attributes', 'cohorts') }}
    group by attributes.experiment, attributes.group_attribute
)

select experiment
from totals
group by experiment
having min(user_count) != max(user_count) or min(user_count) = 0
