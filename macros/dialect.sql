{# SQL that engines spell differently. The spellings are in macros/engines/. #}

{# An audit on an engine with no file is refused with its settings. dbt also parses the models of a package
   that is switched off, and any spelling will do for that. #}
{% macro engine() %}
    {{ return(bias_audit.get(target.type ~ '_engine', duckdb_engine)()) }}
{% endmacro %}

{# An 8-byte float. dbt.type_float() has only 4 bytes on DuckDB and Spark. #}
{% macro as_float(value) -%}
    {{ engine().float % value }}
{%- endmacro %}

{% macro as_text(value) -%}
    {{ engine().text % value }}
{%- endmacro %}

{# A quoted literal in which every character stays text. #}
{% macro text_literal(value) -%}
    {{ as_text('null') if value is none else "'" ~ (value | string).translate(''.maketrans(engine().escapes)) ~ "'" }}
{%- endmacro %}

{% macro quoted_name(name) -%}
    {%- set mark = engine().name_quote -%}
    {{ mark ~ name | replace(mark, mark ~ mark) ~ mark }}
{%- endmacro %}

{# Orders text by its bytes, whatever the database's locale. #}
{% macro bytewise(value) -%}
    {{ engine().bytewise % value }}
{%- endmacro %}

{# Eight hex digits of md5(text), from the digit `start`, as an integer. #}
{% macro md5_integer(text, start=1) -%}
    {{ engine().hex_integer % ('substring(md5(' ~ text ~ '), ' ~ start ~ ', 8)') }}
{%- endmacro %}

{# A number that stands in for a random draw. The product of two, modulo this prime, is another. #}
{% macro tie_ticket(text) -%}
    (1 + {{ md5_integer(text) }} % 2147483646)
{%- endmacro %}

{# Aggregate: the distinct values in order, parted by commas. #}
{% macro joined_names(value) -%}
    {{ engine().joined % {'text': value} }}
{%- endmacro %}

{# A hash of a table's rows that ignores their order. It differs between engines. #}
{% macro rows_fingerprint(columns) -%}
    md5({{ as_text('sum(' ~ engine().row_hash % (columns | join(', ')) ~ ' % 2147483647)') }})
{%- endmacro %}

{# Aggregate: the latest rating, and the highest where times tie or are missing. #}
{% macro latest_rating(rating, time) -%}
    {{ engine().latest % {'value': rating, 'time': 'coalesce(' ~ time ~ ", cast('1000-01-01' as timestamp))"} }}
{%- endmacro %}

{% macro matches(text, pattern, ignore_case=false) -%}
    ({{ engine().matches % (text, text_literal(('(?i)' if ignore_case else '') ~ '^(' ~ pattern ~ ')$')) }})
{%- endmacro %}

{% macro replace_pattern(text, pattern, replacement) -%}
    {{ engine().replaced % (text, text_literal(pattern), text_literal(replacement | replace('\\', engine().group_mark))) }}
{%- endmacro %}

{# An array of every match. #}
{% macro all_matches(text, pattern) -%}
    {{ engine().all_matches % (text, text_literal(pattern)) }}
{%- endmacro %}

{% macro split_text(text, separator) -%}
    {{ engine().split % (text, text_literal(engine().separator % separator)) }}
{%- endmacro %}

{% macro from_epoch_seconds(seconds) -%}
    {{ engine().from_epoch_seconds % seconds }}
{%- endmacro %}

{# Text with a time and perhaps an offset, as a UTC time. #}
{% macro utc_time(text, has_zone) -%}
    {{ engine()['zoned_time' if has_zone else 'time'] % text }}
{%- endmacro %}

{% macro array_of(values) -%}
    {{ engine().array % (values | join(', ')) }}
{%- endmacro %}

{% macro array_size(values) -%}
    coalesce({{ engine().array_size % values }}, 0)
{%- endmacro %}

{# Counted from 1, and null past the end. #}
{% macro element_at(values, place) -%}
    {{ engine().element_at % (values, place) }}
{%- endmacro %}

{# A select with one row for each `place` in the parallel `arrays`, and one row for an empty array. #}
{% macro one_row_per_element(relation, arrays, others) -%}
    select
        {% for name in others %}{{ name }}, {% endfor %}
        {% for name in arrays %}{{ engine().element % name }} as {{ name }}, {% endfor %}
        {{ engine().places % {'size': 'greatest(' ~ array_size(arrays[0]) ~ ', 1)', 'relation': relation} }}
{%- endmacro %}

{# The post-hook of every model. #}
{% macro after_model(relation) -%}
    {{ engine().after_table % (relation | string) if engine().after_table and model.config.materialized != 'view' }}
{%- endmacro %}

{# DuckDB groups several times faster by a column that a table is stored in order of. #}
{% macro stored_in_order_of(column) -%}
    {{ 'order by ' ~ column if engine().stored_in_order }}
{%- endmacro %}

{# For a model that groups a whole log by whole numbers: where they span at most this many bits, DuckDB may use
   an array for each thread, and no hash table. That is three times as fast, but wasteful on a few rows. #}
{% macro groups_by_dense_keys(bits) -%}
    {%- set setting = engine().dense_keys -%}
    {{ config(pre_hook=setting[0] % bits, post_hook=setting[1]) if setting }}
{%- endmacro %}
