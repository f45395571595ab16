{# Jinja cannot read __init__.py, so a test keeps this equal to its __version__. #}
{% macro audit_version() %}
    {{ return('0.1.0') }}
{% endmacro %}
