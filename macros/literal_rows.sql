{# A select of the given rows. `kinds` maps each column to text, number, whole, flag or time. #}
{% macro literal_rows(kinds, rows) -%}
    select * from (values
    {%- for row in rows or [{}] %}
        ({% for name, kind in kinds.items() %}{{ typed_literal(row.get(name), kind) }}{{ ', ' if not loop.last }}{% endfor %})
        {{- ',' if not loop.last }}
    {%- endfor %}
    ) as literal_rows ({{ kinds | join(', ') }})
    {{ 'where false' if not rows }}
{%- endmacro %}


{% macro typed_literal(value, kind) -%}
    {%- set bare = 'null' if value is none else value | string | lower -%}
    {%- if kind == 'number' -%}
        {{ as_float(bare) }}
    {%- elif kind == 'whole' -%}
        cast({{ bare }} as bigint)
    {%- elif kind == 'flag' -%}
        cast({{ bare }} as boolean)
    {%- elif kind == 'time' -%}
        cast({{ text_literal(value) }} as timestamp)
    {%- else -%}
        {{ as_text(text_literal(value)) }}
    {%- endif -%}
{%- endmacro %}
