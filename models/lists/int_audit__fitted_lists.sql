{{ config(materialized='view') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__fits') }}
{% set columns = {
    'user_id': 'text', 'item_id': 'text', 'served_at': 'time', 'rank': 'whole', 'score': 'number',
} %}

{% for ledger in ledgers(audit_settings()) %}
    {{ 'union all' if not loop.first }}
    ({{ step_files(ledger, 'lists_path', columns) }})
{% else %}
    {{ literal_rows(dict(columns, path='text'), []) }}
{% endfor %}
