{# Join conditions. A system is its `system_key` inside, and its experiment and algorithm in marts. #}

{% macro same(columns, left, right) -%}
    {%- for column in columns -%}
        {{ left }}.{{ column }} = {{ right }}.{{ column }}{{ ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro same_group(left, right) -%}
    {{ same(['system_key', 'group_attribute', 'user_group'], left, right) }}
{%- endmacro %}


{% macro same_cell(left, right) -%}
    {{ same(['system_key', 'group_attribute', 'user_group', 'category'], left, right) }}
{%- endmacro %}


{% macro same_mart_cell(left, right) -%}
    {{ same(['experiment', 'algorithm', 'group_attribute', 'user_group', 'category'], left, right) }}
{%- endmacro %}


{# An acceptance that leaves out a key covers all its values. #}
{% macro accepts(acceptance, cell) -%}
    {%- for key in ['experiment', 'algorithm', 'group_attribute', 'user_group', 'category'] -%}
        lower({{ cell }}.{{ key }}) = lower(coalesce({{ acceptance }}.{{ key }}, {{ cell }}.{{ key }}))
        {{- ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# The columns of stg_audit__users that hold these attributes. #}
{% macro attribute_columns(attributes) %}
    {% set known, columns = audit_settings().attributes, [] %}
    {% for attribute in attributes %}
        {% do columns.append('attribute_' ~ (known.index(attribute) + 1)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The name of a user's group by these attributes, such as F+25. #}
{% macro group_name(attributes) -%}
    {{ attribute_columns(attributes) | join(" || '+' || ") }}
{%- endmacro %}
