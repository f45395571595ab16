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
{% macro searched_columns(input_name, spelling='name') %}
    {% set columns = {} %}
    {% for row in found_columns() if row.input_name == input_name and row.place and not row.is_attribute %}
        {% do columns.update({'other_%d' % row.place: row[spelling]}) %}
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


{# The lists' searched columns, each with its number of values in the sample. Stray values, each under 1% of the
   slots, do not count unless together they hold a tenth. #}
{% macro counted_columns() %}
    {% set columns, relation = searched_columns('served_lists'), ref('bias_audit', 'int_audit__sampled_lists') %}
    {% set sql %}
        {% for column in columns %}
            {{ 'union all' if not loop.first }}
            select '{{ column }}' as staged, case
                when sum(case when share < 0.01 then share end) >= 0.1 or count(*) <= 20 or count(*) > 100 then count(*)
                else greatest({{ count_if('share >= 0.01') }}, 2)
            end as value_count
            from (
                select {{ ratio('count(*)', 'sum(count(*)) over ()') }} as share from {{ relation }}
                where is_logged group by lower({{ column }})
            ) as shares
        {% endfor %}
    {% endset %}
    {% set counted = [] %}
    {% for row in (run_query(sql) if columns and is_building() else []) | sort(attribute='staged') %}
        {% do counted.append({'staged': row.staged, 'name': columns[row.staged], 'value_count': row.value_count}) %}
    {% endfor %}
    {{ return(counted) }}
{% endmacro %}


{# The attributes and pairs of attributes that each experiment has in `groups`, in either order. #}
{% macro named_splits() %}
    {%- set rows = [] -%}
    {%- for name, experiment in audit_settings().experiments.items() -%}
        {%- for group in groups_of(experiment) if group | length <= 2 -%}
            {%- for names in [group, group[::-1]] -%}
                {%- do rows.append({'experiment': name, 'first_attribute': names[0], 'second_attribute': names[1:] | join}) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    select distinct experiments.experiment_key, stated.first_attribute, stated.second_attribute
    from ({{ literal_rows({'experiment': 'text', 'first_attribute': 'text', 'second_attribute': 'text'}, rows) }}) as stated
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on stated.experiment = experiments.experiment
{%- endmacro %}
