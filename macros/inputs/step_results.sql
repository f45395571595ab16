{# The rows of a Python model, or none before it is built. Python models report a user's mistake
   in an `error` column, so that it is raised here without a traceback. #}
{% macro step_results(relation, columns) %}
    {% if not (execute and load_relation(relation)) %}
        {{ return([]) }}
    {% endif %}
    {% set rows = run_query('select ' ~ columns ~ ', error from ' ~ relation.render()) %}
    {% for row in rows if row.error and is_building() %}
        {% do exceptions.raise_compiler_error(row.error) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
