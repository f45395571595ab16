-- Fails when audit_policy.fail_on is breached. It comes after the report, so a breach still publishes.
{% set settings = audit_settings() %}
{{ config(enabled=settings.is_enabled) }}
{% if runs_python(settings) %}
    {% do ref('bias_audit', 'int_audit__report') %}
{% endif %}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    status
from {{ ref('bias_audit', 'findings') }}
where is_breach
