{{ config(materialized='view') }}

{% set rows = [] %}
{% for name, experiment in audit_settings().experiments.items() %}
    {% for category in (experiment.categories or []) + experiment.exclude_categories %}
        {% do rows.append({
            'experiment': name,
            'category': category | trim,
            'is_excluded': category in experiment.exclude_categories,
        }) %}
    {% endfor %}
{% endfor %}

{{ literal_rows({'experiment': 'text', 'category': 'text', 'is_excluded': 'flag'}, rows) }}
