{# The one way in: a select of an input with our column names, one value per row, in our types.
   Files, frames, `ref` and `source` all pass through here, so they cannot be read differently.
   A log's ids also come as `user_ref` and `item_ref`, which stay whole numbers where they were given
   so, since those join several times faster. As text, a ref is always its id. #}
{% macro read_input(name, settings) %}
    {%- set wanted, input = wanted_columns(name, settings), understood_input(name, settings) -%}
    {%- set kinds = {} -%}
    {%- for column, about in wanted.items() -%}
        {%- do kinds.update({column: about.kind}) -%}
    {%- endfor -%}
    {%- set refs = {'user_ref': 'user_id', 'item_ref': 'item_id'} if name in ['interactions', 'served_lists'] else {} -%}
    {%- if not input -%}
        {{ return(literal_rows(dict(kinds, **dict(refs, **({'list_number': 'whole'} if 'list_id' in kinds else {}))), [])) }}
    {%- endif -%}

    {%- do check_selection(input) -%}
    {%- set found = match_columns(input, wanted) -%}
    {%- set markers = missing_markers(input, wanted, found) -%}
    {%- set rows = flat_rows(input, wanted, found) -%}
    {%- set cleaned -%}
        (
        select {% for column in input.place_columns %}{{ column }}, {% endfor %}
        {%- for ref, id in refs.items() if rows.types[id] == 'whole' and not markers[id].stated %}
            {{ id }} as {{ ref }},
            {%- do refs.update({ref: ref}) %}
        {%- endfor %}
        {%- for column, type in rows.types.items() %}
            {{ cleaned_value(column, type, kinds[column], markers[column]) }} as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
        from ({{ rows.sql }}) as flat
        ) as cleaned
    {%- endset -%}
    {%- do input.update(rows=cleaned, wanted=wanted) -%}
    {%- set values = distance_as_score(input, rows.types.rank) if input.entry.columns.get('rank') else {} -%}

    select
        {%- if 'list_id' in kinds %}
        {#- Small numbers, which all users share, keep int_audit__contexts small. #}
        {{ 'dense_rank() over (partition by user_id order by list_id)' if 'list_id' in rows.types else 1 }} as list_number,
        {%- endif %}
        {%- for column, kind in kinds.items() %}
        {{ values[column] if column in values else typed_value(input, column, kind, rows.types[column]) if column in rows.types
            else typed_literal(none, kind) }} as {{ column }}{{ ',' if refs or not loop.last }}
        {%- endfor %}
        {%- for ref, column in refs.items() %}
        {{ column }} as {{ ref }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ cleaned }}
{% endmacro %}


{# Stops unless the inputs have the columns that read_input() will need, as far as their first rows can tell.
   stg_audit__columns checks the attributes. #}
{% macro check_columns(settings, names) %}
    {% for name, input in located_inputs(settings, names).items() %}
        {% set wanted = without_attributes(settings.columns[name]) %}
        {% do input.update(is_first_look=true) or flat_rows(input, wanted, match_columns(input, wanted)) %}
    {% endfor %}
{% endmacro %}


{# A column that is mapped as the rank, and has fractions, only sorts each list: its lowest number comes first. #}
{% macro distance_as_score(input, type) %}
    {% set number = number_value(input, 'rank', 'number', type) if type and type != 'whole' %}
    {{ return({'rank': typed_literal(none, 'whole'), 'score': '-(' ~ number ~ ')'}
        if number and has_rows(input.rows, number ~ ' != round(' ~ number ~ ')') else {}) }}
{% endmacro %}


{% macro typed_value(input, column, kind, type) -%}
    {%- if kind == 'time' -%}
        {{ time_value(input, column, type) }}
    {%- elif kind in ['number', 'whole'] -%}
        {{ number_value(input, column, kind, type) }}
    {%- elif kind == 'flag' -%}
        {%- set key = value_key({'sql': column, 'type': type}) -%}
        {%- set value -%}
            case
                when {{ key }} in ('true', 't', '1', 'yes', 'y', 'test') then true
                when {{ key }} in ('false', 'f', '0', 'no', 'n', 'train') then false
            end
        {%- endset -%}
        {%- do require_readable(input, column, value, 'true or false') if type != 'flag' -%}
        {{ value }}
    {%- else -%}
        {{ column }}
    {%- endif -%}
{%- endmacro %}


{# Stops at the first value that `typed` cannot read, and says where it is. #}
{% macro require_readable(input, column, typed, expected, fix='') %}
    {% set place = input.place_columns or ['item_id' if input.name == 'items' else 'user_id'] %}
    {% for row in run_query(
        'select ' ~ as_text(column) ~ ' as given, ' ~ place | join(', ') ~ ' from ' ~ input.rows
        ~ ' where ' ~ column ~ ' is not null and (' ~ typed ~ ') is null order by ' ~ place | join(', ') ~ ' limit 1'
    ) %}
        {% do exceptions.raise_compiler_error(
            place_of(input, row) ~ ': ' ~ input.wanted[column].name ~ " is '" ~ row.given[:60] ~ "', which is not " ~ expected
            ~ '. Correct it, ' ~ fix ~ 'or list it in ' ~ input_setting(input.name, 'missing_values') ~ '.' ~ how_it_was_taken(input, column)
        ) %}
    {% endfor %}
{% endmacro %}


{% macro place_of(input, row) -%}
    {%- if input.place_columns -%}
        {{ row.audit_file }}{{ ', line ' ~ row.audit_line if row.audit_line }}
    {%- else -%}
        {{ input.label }}{{ ', user ' ~ row.user_id if row.user_id else ', item ' ~ row.item_id if row.item_id }}
    {%- endif -%}
{%- endmacro %}


{# How the values that do not match `plain` are written, one per line, with 9 for every digit. #}
{% macro unusual_shapes(input, column, plain) %}
    {{ return(run_query(
        'select distinct translate(' ~ column ~ ", '012345678', '999999999') as shape from " ~ input.rows
        ~ ' where not ' ~ matches(column, plain) ~ ' limit 5000'
    ) | map(attribute='shape') | join('\n')) }}
{% endmacro %}
