-- One row for each set of lists that Python made.
{% set settings = audit_settings() %}
{% set columns = {
    'experiment': 'text', 'algorithm': 'text', 'role': 'text', 'variant': 'text', 'fold': 'whole',
    'is_chosen': 'flag', 'is_eligible': 'flag', 'was_trained': 'flag', 'lists_path': 'text',
    'offsets_path': 'text', 'base': 'text', 'strength': 'number',
} %}

{% for ledger in ledgers(settings) %}
    {{ 'union all' if not loop.first }}
    select {{ columns | join(', ') }} from {{ ledger }}
{% else %}
    {% set ledger = spark_table('ledger') %}
    {{ 'select ' ~ columns | join(', ') ~ ' from ' ~ ledger if ledger else literal_rows(columns, []) }}
{% endfor %}
