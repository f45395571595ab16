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


{# In a select list: one row for each part of the text. #}
{% macro one_row_per_part(text, separator) -%}
    {%- if target.type == 'spark' -%}
        explode(split({{ text }}, {{ text_literal('\\Q' ~ separator ~ '\\E') }}))
    {%- else -%}
        unnest(string_to_array({{ text }}, {{ text_literal(separator) }}))
    {%- endif -%}
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {%- set anchored = text_literal('^(' ~ pattern ~ ')$') -%}
    ({{ text }} {{ 'rlike' if target.type == 'spark' else '~' }} {{ anchored }})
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


{% macro parquet_relation(paths) -%}
    {%- if target.type == 'spark' -%}
        parquet.{{ quoted_name(paths[0]) }}
    {%- else -%}
        read_parquet([
            {%- for path in paths %}{{ text_literal(path) }}{{ ', ' if not loop.last }}{% endfor -%}
        ])
    {%- endif -%}
{%- endmacro %}


{# PostgreSQL plans joins badly on a table that it has not analysed. #}
{% macro gather_statistics(relation) -%}
    {{ 'analyze ' ~ relation if target.type == 'postgres' and model.config.materialized != 'view' }}
{%- endmacro %}


{# DuckDB groups several times faster by a column that a table is stored in order of. #}
{% macro stored_in_order_of(column) -%}
    {{ 'order by ' ~ column if target.type == 'duckdb' }}
{%- endmacro %}
