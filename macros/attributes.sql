{# What stg_audit__columns says of the attributes, for the models that are written from it. #}

{% macro found_columns() %}
    {% set relation = ref('bias_audit', 'stg_audit__columns') %}
    {# In a unit test, the model is a fixture within the query. #}
    {{ return(run_query('select * from ' ~ relation ~ ' order by place, name') | list
        if execute and not relation.is_cte and load_relation(relation) else []) }}
{% endmacro %}


{# The attributes that users do not have: those of the lists, and names that only join or spell others. #}
{% macro attributes_outside_users() %}
    {{ return(found_columns() | selectattr('is_attribute') | map(attribute='name') | list) }}
{% endmacro %}


{% macro list_attributes() %}
    {{ return(found_columns() | selectattr('is_attribute') | selectattr('input_name') | map(attribute='name') | list) }}
{% endmacro %}


{# An input's searched columns: `other_1` and so on, each with its name. #}
{% macro searched_columns(input_name) %}
    {% set columns = {} %}
    {% for row in found_columns() if row.input_name == input_name and row.place and not row.is_attribute %}
        {% do columns.update({'other_%d' % row.place: row.name}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# An experiment's groups, each as a list of columns. #}
{% macro groups_of(experiment, absent=none) %}
    {% set absent = found_columns() | rejectattr('input_name') | map(attribute='name') | list if absent is none else absent %}
    {% set groups = [] %}
    {% for group in experiment.groups %}
        {% set names = [] %}
        {% for name in group %}
            {% do names.extend(parts_of(name) if name in absent else [name]) %}
        {% endfor %}
        {% do groups.append(names) %}
    {% endfor %}
    {{ return(groups) }}
{% endmacro %}


{% macro parts_of(name) %}
    {% set parts = name.split('+') %}
    {{ return([name] if '' in parts else parts) }}
{% endmacro %}


{# Those of the `columns` that have 2 to 20 values in `relation`. A missing value is one of them. #}
{% macro columns_with_few_values(relation, columns) %}
    {% set sql %}
        select {% for column in columns %}count(distinct coalesce(lower({{ column }}), '')) as {{ column }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ relation }} where is_logged and is_shown
    {% endset %}
    {% set counts, few = run_query(sql)[0] if columns and is_building() else [], {} %}
    {% for column, name in columns.items() if counts and 2 <= counts[column] <= 20 %}
        {% do few.update({column: name}) %}
    {% endfor %}
    {{ return(few) }}
{% endmacro %}


{# The attributes and pairs of attributes that each experiment has in `groups`, in either order. #}
{% macro named_splits() %}
    {%- set rows, absent = [], found_columns() | rejectattr('input_name') | map(attribute='name') | list -%}
    {%- for name, experiment in audit_settings().experiments.items() -%}
        {%- for group in groups_of(experiment, absent) if group | length <= 2 -%}
            {%- for names in [group, group[::-1]] -%}
                {%- do rows.append({'experiment': name, 'first_attribute': names[0], 'second_attribute': names[1:] | join}) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    select distinct experiments.experiment_key, stated.first_attribute, stated.second_attribute
    from ({{ literal_rows({'experiment': 'text', 'first_attribute': 'text', 'second_attribute': 'text'}, rows) }}) as stated
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on stated.experiment = experiments.experiment
{%- endmacro %}
