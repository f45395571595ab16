{% set ledger = ref('bias_audit', 'stg_audit__files') if runs_python() else none %}

{% if ledger %}
    select
        input_name,
        file_count,
        sha256,
        row_count
    from {{ ledger }}
    where coalesce(file_count, row_count) is not null
{% else %}
    {% do runs_after('stg_audit__progress') %}
    {{ literal_rows({'input_name': 'text', 'file_count': 'whole', 'sha256': 'text', 'row_count': 'whole'}, []) }}
{% endif %}
