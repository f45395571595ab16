{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

{% set settings = audit_settings() %}

with

experiments as (select * from {{ ref('bias_audit', 'stg_audit__experiments') }}),

audited as (select distinct experiment from {{ ref('bias_audit', 'int_audit__list_users') }})

select
    {{ error_columns(1, "'audit_experiments.' || experiment || ' has a temporal split, but no '
        || 'interaction is later than ' || last_training_at || ', so none can be held out. '
        || 'Check occurred_at, or use another split.'") }}
from {{ ref('bias_audit', 'int_audit__time_cutoffs') }}
where last_training_at = last_at

{% if settings.algorithms or 'served_lists' in settings.inputs %}
    union all
    select
        {{ error_columns(2, "'audit_experiments.' || experiments.experiment || ' has no list to audit'
            || coalesce(' from ' || experiments.period_start || ' to ' || experiments.period_end, '')
            || ': none shows an item of its categories, within list_length, to a user who has a '
            || 'history in it. Check that the lists belong to these inputs, or loosen its settings.'") }}
    from experiments
    left join audited on experiments.experiment = audited.experiment
    where audited.experiment is null
{% endif %}
