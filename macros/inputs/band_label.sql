{# The band that a number, held as text, falls in. Each edge starts a band. #}
{% macro band_label(column, edges) -%}
    case
        when not {{ matches(column, '[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?') }}
            then null
        {%- for edge in edges %}
        when {{ as_float(column) }} < {{ edge }}
            then '{{ loop.previtem ~ ' to ' if not loop.first }}under {{ edge }}'
        {%- endfor %}
        else '{{ edges[-1] }} and over'
    end
{%- endmacro %}
