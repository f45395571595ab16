{# The rows of a Python model, or no rows before it is built. #}
{% macro step_results(relation, columns) %}
    {% if not (execute and load_relation(relation)) %}
        {{ return([]) }}
    {% endif %}
    {{ return(run_query('select ' ~ columns ~ ' from ' ~ relation.render())) }}
{% endmacro %}
