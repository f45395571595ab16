{{ config(materialized='view') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__fits') }}
{% set columns = {
    'user_id': 'text', 'item_id': 'text', 'served_at': 'time', 'rank': 'whole', 'score': 'number',
} %}

{% for ledger in ledgers(audit_settings()) %}
    {{ 'union all' if not loop.first }}
    ({{ step_files(ledger, 'lists_path', columns) }})
{% else %}
    {% set lists = spark_table('lists') %}
    {% if lists %}
        select user_id, item_id, cast(null as timestamp) as served_at, rank, score, path
        from {{ lists }}
    {% else %}
        {{ literal_rows(dict(columns, path='text'), []) }}
    {% endif %}
{% endfor %}
