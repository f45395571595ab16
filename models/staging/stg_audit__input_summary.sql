-- One pass over each input, for the checks, the problem counts and the run's record.
{% set attributes = [] %}
{% for attribute in audit_settings().attributes %}
    {% do attributes.append('attribute_' ~ loop.index) %}
{% endfor %}

{% for name, columns in input_columns().items() %}
    {{ 'union all' if not loop.first }}
    select
        '{{ name }}' as input_name,
        count(*) as row_count,
        {{ count_if(columns | select('in', ['user_id', 'item_id']) | join(' is null or ') ~ ' is null') }}
            as missing_id_count,
        count({{ 'rating' if 'rating' in columns else 'null' }}) as rated_count,
        count({{ columns | select('in', ['occurred_at', 'served_at']) | first | default('null') }})
            as timed_count,
        max({{ 'served_at' if 'served_at' in columns else 'cast(null as timestamp)' }})
            as last_served_at,
        {{ rows_fingerprint(columns | list + (attributes if name == 'users' else [])) }}
            as fingerprint
    from {{ ref('bias_audit', 'input_audit__' ~ name) }}
{% endfor %}
