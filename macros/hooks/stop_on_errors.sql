{# Post-hook of a model that lists what is wrong with the data. Only the first problem is shown,
   since the others often follow from it. A row may name a `misspelt` value and its `choice`s. #}
{% macro stop_on_errors(relation) %}
    {% if is_building() %}
        {% set rows = run_query(
            'select message, misspelt, choice from ' ~ relation ~ ' where message is not null '
            ~ 'order by priority, message, choice limit 5000'
        ) %}
        {% if rows | length %}
            {% set first = rows[0] %}
            {% set choices = rows | selectattr('message', '==', first.message)
                | map(attribute='choice') | select | list %}
            {% do exceptions.raise_compiler_error(
                first.message ~ (' ' ~ suggest(first.misspelt, choices) if first.misspelt)
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# The select list of one such error. #}
{% macro error_columns(priority, message, misspelt='null', choice='null') -%}
    {{ priority }} as priority,
    {{ message }} as message,
    {{ as_text(misspelt) }} as misspelt,
    {{ as_text(choice) }} as choice
{%- endmacro %}


{# Post-hook of a Python model. It reports a user's mistake in an `error` column, so that the
   message is raised here, once and without a traceback. #}
{% macro stop_on_step_error(relation) %}
    {% if is_building() %}
        {% for row in run_query('select error from ' ~ relation ~ ' where error is not null') %}
            {% do exceptions.raise_compiler_error(row.error) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
