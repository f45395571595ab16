{# A select of one input with our column names and types, wherever the user keeps it. #}
{% macro read_input(name) %}
    {%- set settings = audit_settings() -%}
    {%- set entry = settings.inputs.get(name, {}) -%}
    {%- set is_loaded = runs_python(settings) and 'ref' not in entry and 'source' not in entry -%}
    {%- set relation = loaded_input(name) if is_loaded else warehouse_input(entry) -%}

    {#- Attributes go by position, so that no name of the user's becomes an identifier of ours. -#}
    {%- set kinds, wanted = dict(input_columns()[name]), {} -%}
    {%- for attribute in settings.attributes if name == 'users' -%}
        {%- do kinds.update({'attribute_' ~ loop.index: 'label'}) -%}
        {%- do wanted.update({'attribute_' ~ loop.index: attribute}) -%}
    {%- endfor -%}

    {%- if not (execute and relation) -%}
        {{ literal_rows(kinds, []) }}
    {%- else -%}
        {%- set available = column_types(relation) -%}
        {%- set found = {} -%}
        {%- for column in kinds -%}
            {%- set match = (column if column in available else none) if is_loaded
                else match_column(name, wanted.get(column, column), kinds[column], entry, available) -%}
            {%- do found.update({column: match} if match else {}) -%}
        {%- endfor -%}
        {%- if name == 'served_lists' and 'rank' not in found and 'score' not in found -%}
            {%- do exceptions.raise_compiler_error(
                'audit_inputs.served_lists has neither `rank` nor `score`. Map one under `columns`. '
                ~ suggest('rank', available | list)
            ) -%}
        {%- endif -%}
    select
        {%- for column, kind in kinds.items() %}
        {{ typed_column(found[column], available[found[column]], kind, entry) if column in found
            else typed_literal(none, kind) }} as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    {%- endif -%}
{% endmacro %}


{# The select that the loading step prepared for this input, if there is one yet. #}
{% macro loaded_input(name) %}
    {% for row in step_results(ref('bias_audit', 'input_audit__files'), 'input_name, select_sql')
        if row.input_name == name and row.select_sql %}
        {{ return('(' ~ row.select_sql ~ ') as loaded') }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro warehouse_input(entry) %}
    {% if 'path' in entry %}
        {{ return(parquet_relation([entry.path])) }}
    {% elif entry %}
        {% set relation = source(*entry.source) if 'source' in entry else ref(*as_list(entry.ref)) %}
        {{ return(relation if is_building() or (execute and load_relation(relation)) else none) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro column_types(relation) %}
    {% set types = {} %}
    {% if target.type == 'postgres' %}
        {% for column in adapter.get_column_schema_from_query(
            'select * from ' ~ relation ~ ' limit 0'
        ) %}
            {% do types.update({column.name: column.dtype | lower}) %}
        {% endfor %}
    {% else %}
        {% for row in run_query('describe select * from ' ~ relation) %}
            {% do types.update({row[0] | string: row[1] | lower}) %}
        {% endfor %}
    {% endif %}
    {{ return(types) }}
{% endmacro %}


{# The user's column for ours: the mapped name, or ours in any case, spacing or punctuation. #}
{% macro match_column(input_name, column, kind, entry, available) %}
    {% set mapped = entry.get('columns', {}).get(column) %}
    {% set name, matching = mapped or column, [] %}
    {% for candidate in available if modules.re.sub('[\\W_]', '', candidate | lower)
        == modules.re.sub('[\\W_]', '', name | lower) %}
        {% do matching.append(candidate) %}
    {% endfor %}
    {% if name in available or matching | length == 1 %}
        {{ return(name if name in available else matching[0]) }}
    {% elif matching or mapped or kind in ['id', 'label'] %}
        {% do exceptions.raise_compiler_error(
            'audit_inputs.' ~ input_name ~ ' has no single column "' ~ name ~ '". '
            ~ suggest(name, available | list) ~ ' Map it with columns: {' ~ column ~ ': NAME}.'
        ) %}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro typed_column(name, type, kind, entry) -%}
    {%- set column = quoted_name(name) -%}
    {%- set is_numeric = modules.re.match('u?(tiny|small|big|huge|long)?int(?!erval)|float|double|real|decimal|numeric', type) -%}
    {%- if entry.missing_values -%}
        {%- set column -%}
            case when trim({{ as_text(column) }}) not in (
                {%- for value in entry.missing_values -%}
                    {{ text_literal(value) }}{{ ', ' if not loop.last }}
                {%- endfor -%}
            ) then {{ column }} end
        {%- endset -%}
    {%- endif -%}
    {%- if kind == 'number' and 'int' in type -%}
        {{ as_float(column) }}
    {%- elif kind == 'number' -%}
        {#- NaN is how data frames spell a missing number. -#}
        nullif({{ as_float(column) }}, {{ as_float("'NaN'") }})
    {%- elif kind == 'whole' -%}
        cast({{ column }} as bigint)
    {%- elif kind == 'time' and is_numeric -%}
        {#- Seconds reach 1e11 in the year 5138; milli-, micro- and nanoseconds passed it by 1974. -#}
        {{ from_epoch_seconds(
            as_float(column) ~ ' / case when ' ~ column ~ ' < 1e11 then 1 when ' ~ column
            ~ ' < 1e14 then 1000 when ' ~ column ~ ' < 1e17 then 1000000 else 1000000000 end'
        ) }}
    {%- elif kind == 'time' and ('with time zone' in type or 'timestamptz' in type) -%}
        timezone('UTC', {{ column }})
    {%- elif kind == 'time' -%}
        cast({{ column }} as timestamp)
    {%- elif is_numeric -%}
        {{ as_text(column) }}
    {%- elif type.endswith('[]') or 'array' in type -%}
        {%- do exceptions.raise_compiler_error(
            'The column "' ~ name ~ '" holds arrays. Unnest it to one row per value in your model.'
        ) -%}
    {%- else -%}
        nullif(trim({{ as_text(column) }}), '')
    {%- endif -%}
{%- endmacro %}
