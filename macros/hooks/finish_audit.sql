{% macro finish_audit(results) %}{% endmacro %}
