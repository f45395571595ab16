-- Each input's counts, for the checks, the problem counts and the run's record.
{% for name, columns in audit_settings().columns.items() %}
    {% set has_no_id = {
        'interactions': 'user_ref is null or item_ref is null',
        'users': 'user_id is null',
        'items': 'item_id is null',
        'served_lists': 'user_ref is null or (item_ref is null and coalesce(rank, score) is not null and not '
            ~ is_masked('score', audit_settings()) ~ ')',
    }[name] %}
    {% set time = columns | select('in', ['occurred_at', 'served_at']) | first | default('null') %}
    {{ 'union all' if not loop.first }}
    select
        '{{ name }}' as input_name,
        count(*) as row_count,
        {{ count_if(has_no_id) }} as missing_id_count,
        count({{ 'rating' if 'rating' in columns else 'null' }}) as rated_count,
        count({{ time }}) as timed_count
    from {{ ref('bias_audit', 'stg_audit__' ~ name) }}
{% endfor %}
