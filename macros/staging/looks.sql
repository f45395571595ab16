{# Quick looks at an input, which decide how it is read. #}

{% macro has_rows(relation, condition='true') %}
    {{ return(run_query('select 1 as found from ' ~ relation ~ ' where ' ~ condition ~ ' limit 1') | length > 0) }}
{% endmacro %}


{# The values in the first rows of each of these columns, in lower case. Arrays and records are passed over. #}
{% macro first_values(input, names) %}
    {% set values, selects = {}, [] %}
    {% for name in names if not input.columns[name].is_array and input.columns[name].type != 'record' %}
        {% do values.update({name: []}) %}
        {% do selects.append('select distinct ' ~ loop.index0 ~ ' as place, ' ~ value_key(input.columns[name]) ~ ' as given from first_rows') %}
    {% endfor %}
    {% set lists = values.values() | list %}
    {% set sql = 'with first_rows as (select * from ' ~ input.relation ~ ' limit 200) ' ~ selects | join(' union all ') %}
    {% for row in (run_query(sql) if selects else []) if row.given %}
        {% do lists[row.place | int].append(row.given) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{% macro commonest_values(input, column, condition='true') %}
    {{ return(run_query(
        'select given from (select ' ~ value_key(column) ~ ' as given from ' ~ input.whole_relation ~ ' where ' ~ condition
        ~ ') as keyed group by given order by count(*) desc, given limit 200'
    ) | map(attribute='given') | list) }}
{% endmacro %}


{# A value without padding, in lower case, 1.0 as 1, and '' if there is none. #}
{% macro value_key(column) -%}
    {%- set text = id_text(column.sql, column.type) -%}
    coalesce({{ 'lower(' ~ plain_label(text) ~ ')' if column.type == 'text' else text }}, '')
{%- endmacro %}


{% macro first_rows(input, count) -%}
    (select * from {{ input.relation }} limit {{ count }}) as first_rows
{%- endmacro %}
