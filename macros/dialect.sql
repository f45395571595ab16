{# Everything that DuckDB, PostgreSQL and Spark spell differently. #}

{# An 8-byte float. dbt.type_float() has only 4 bytes on DuckDB and Spark. #}
{% macro as_float(value) -%}
    cast({{ value }} as {{ 'double precision' if target.type == 'postgres' else 'double' }})
{%- endmacro %}


{% macro as_text(value) -%}
    cast({{ value }} as {{ 'string' if target.type == 'spark' else 'text' }})
{%- endmacro %}


{# A quoted literal in which every character stays text. #}
{% macro text_literal(value) -%}
    {%- if value is none -%}
        {{ as_text('null') }}
    {%- elif target.type == 'spark' -%}
        '{{ value | replace("\\", "\\\\") | replace("'", "\\'") | replace("$", "\\u0024") }}'
    {%- else -%}
        '{{ value | replace("'", "''") }}'
    {%- endif -%}
{%- endmacro %}


{% macro quoted_name(name) -%}
    {%- set mark = '`' if target.type == 'spark' else '"' -%}
    {{ mark ~ name | replace(mark, mark ~ mark) ~ mark }}
{%- endmacro %}


{# Orders text by its bytes, whatever the database's locale. #}
{% macro bytewise(value) -%}
    {{ value }}{{ ' collate "C"' if target.type == 'postgres' }}
{%- endmacro %}


{# Eight hex digits of md5(text), from the digit `start`, as an integer. #}
{% macro md5_integer(text, start=1) -%}
    {%- set digits = 'substring(md5(' ~ text ~ '), ' ~ start ~ ', 8)' -%}
    {%- if target.type == 'spark' -%}
        cast(conv({{ digits }}, 16, 10) as bigint)
    {%- elif target.type == 'postgres' -%}
        cast(cast('x' || {{ digits }} as bit(32)) as bigint)
    {%- else -%}
        cast('0x' || {{ digits }} as bigint)
    {%- endif -%}
{%- endmacro %}


{# A number that stands in for a random draw. The product of two, modulo this prime, is another. #}
{% macro tie_ticket(text) -%}
    (1 + {{ md5_integer(text) }} % 2147483646)
{%- endmacro %}


{# Aggregate: the values in order, parted by commas. #}
{% macro joined_names(value) -%}
    {%- if target.type == 'spark' -%}
        array_join(sort_array(collect_list({{ value }})), ', ')
    {%- else -%}
        string_agg({{ value }}, ', ' order by {{ bytewise(value) }})
    {%- endif -%}
{%- endmacro %}


{# A hash of a table's rows that ignores their order. It differs between engines. #}
{% macro rows_fingerprint(columns) -%}
    {%- set row_hash = {
        'spark': 'xxhash64(%s)', 'postgres': 'hashtextextended(cast(row(%s) as text), 0)',
    }.get(target.type, 'hash(%s)') % (columns | join(', ')) -%}
    md5({{ as_text('sum(' ~ row_hash ~ ' % 2147483647)') }})
{%- endmacro %}


{# Aggregate: the latest rating, and the highest where times tie or are missing. #}
{% macro latest_rating(rating, time) -%}
    {%- set known_time = "coalesce(" ~ time ~ ", cast('1000-01-01' as timestamp))" -%}
    {%- if target.type == 'postgres' -%}
        (array_agg({{ rating }} order by {{ known_time }} desc, {{ rating }} desc)
        filter (where {{ rating }} is not null))[1]
    {%- else -%}
        max_by({{ rating }}, ({{ known_time }}, {{ rating }}))
        filter (where {{ rating }} is not null)
    {%- endif -%}
{%- endmacro %}


{% macro matches(text, pattern, ignore_case=false) -%}
    {%- set anchored = text_literal(('(?i)' if ignore_case else '') ~ '^(' ~ pattern ~ ')$') -%}
    ({{ text }} {{ 'rlike' if target.type == 'spark' else '~' }} {{ anchored }})
{%- endmacro %}


{% macro epoch_seconds(time) -%}
    {{ ('unix_timestamp(%s)' if target.type == 'spark' else 'extract(epoch from %s)') % time }}
{%- endmacro %}

{% macro from_epoch_seconds(seconds) -%}
    {%- if target.type == 'spark' -%}
        timestamp_seconds({{ seconds }})
    {%- elif target.type == 'postgres' -%}
        timezone('UTC', to_timestamp({{ seconds }}))
    {%- else -%}
        make_timestamp(cast(({{ seconds }}) * 1000000 as bigint))
    {%- endif -%}
{%- endmacro %}


{# Text with a time and perhaps an offset, as a UTC time. PostgreSQL has no lenient cast, so there an
   impossible date stops the build with its own message. #}
{% macro utc_time(text, has_zone) -%}
    {%- set cast = 'cast' if target.type == 'postgres' else 'try_cast' -%}
    {%- if has_zone and target.type != 'spark' -%}
        timezone('UTC', {{ cast }}({{ text }} as timestamptz))
    {%- else -%}
        {{ cast }}({{ text }} as timestamp)
    {%- endif -%}
{%- endmacro %}


{% macro replace_pattern(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ text_literal(pattern) }}, {{ text_literal(
        replacement | replace('\\', '$') if target.type == 'spark' else replacement
    ) }}{{ ", 'g'" if target.type != 'spark' }})
{%- endmacro %}


{# An array of every match. #}
{% macro all_matches(text, pattern) -%}
    {%- if target.type == 'postgres' -%}
        array(select (regexp_matches({{ text }}, {{ text_literal(pattern) }}, 'g'))[1])
    {%- else -%}
        regexp_extract_all({{ text }}, {{ text_literal(pattern) }}, 0)
    {%- endif -%}
{%- endmacro %}


{% macro split_text(text, separator) -%}
    {%- if target.type == 'spark' -%}
        split({{ text }}, {{ text_literal('\\Q' ~ separator ~ '\\E') }})
    {%- else -%}
        string_to_array({{ text }}, {{ text_literal(separator) }})
    {%- endif -%}
{%- endmacro %}


{% macro array_of(values) -%}
    array{{ '(' if target.type == 'spark' else '[' }}{{ values | join(', ') }}{{ ')' if target.type == 'spark' else ']' }}
{%- endmacro %}


{% macro array_size(values) -%}
    coalesce({{ {'spark': 'array_size', 'postgres': 'cardinality'}.get(target.type, 'len') }}({{ values }}), 0)
{%- endmacro %}


{# Counted from 1, and null past the end. #}
{% macro element_at(values, place) -%}
    {{ 'try_element_at(' ~ values ~ ', cast(' ~ place ~ ' as int))' if target.type == 'spark'
        else '(' ~ values ~ ')[' ~ place ~ ']' }}
{%- endmacro %}


{# A select with one row for each `place` in the parallel `arrays`, and one row for an empty array. #}
{% macro one_row_per_element(relation, arrays, others) -%}
    {%- set size = 'greatest(' ~ array_size(arrays[0]) ~ ', 1)' -%}
    select
        {% for name in others %}{{ name }}, {% endfor %}
        {%- if target.type == 'spark' %}
        {% for name in arrays %}{{ element_at(name, 'place') }} as {{ name }}, {% endfor %}place
    from {{ relation }} lateral view explode(sequence(1, {{ size }})) as place
        {%- else %}
        {% for name in arrays %}unnest({{ name }}) as {{ name }}, {% endfor %}
        {{- ('unnest(generate_series(1, %s))' if target.type == 'duckdb' else 'generate_series(1, %s)') % size }} as place
    from {{ relation }}
        {%- endif %}
{%- endmacro %}


{# PostgreSQL plans joins badly on a table that it has not analysed. #}
{% macro gather_statistics(relation) -%}
    {{ 'analyze ' ~ relation if target.type == 'postgres' and model.config.materialized != 'view' }}
{%- endmacro %}


{# Even then it expects one row from a join on several keys, and its nested loops take hours. Its JIT
   would take any loop that remains for a costly query. Both settings end with the model's transaction. #}
{% macro avoid_nested_loops() -%}
    {{ 'set local enable_nestloop = off; set local jit = off' if target.type == 'postgres' }}
{%- endmacro %}


{# DuckDB groups several times faster by a column that a table is stored in order of. #}
{% macro stored_in_order_of(column) -%}
    {{ 'order by ' ~ column if target.type == 'duckdb' }}
{%- endmacro %}
