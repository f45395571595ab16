{# dbt ties a test to the host's model of the same name, if it has one. That model is not ours to test. #}
{% test unique_key(model, columns) %}
    {% set name = this.name | replace('_has_a_unique_key', '') %}
    {{ config(enabled=false) if project_name != 'bias_audit' and project_name in bias_audit.packages_with(name) }}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by {{ columns | join(', ') }}
    having count(*) > 1
{% endtest %}
