{# dbt ties a test to the host's model of the same name, if it has one. That model is not ours to test. #}
{% test unique_key(model, table, columns) %}
    {{ config(enabled=false) if project_name != 'bias_audit' and project_name in bias_audit.packages_with(table) }}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by {{ columns | join(', ') }}
    having count(*) > 1
{% endtest %}
