{# PostgreSQL plans joins badly on a table that it has not analysed. Even then it expects one row from a join
   on several keys, and its nested loops take hours; its JIT would take any loop that remains for a costly
   query. Both settings end with the model's transaction.
   It has no lenient cast, so an impossible date stops the build with PostgreSQL's own message. #}
{% macro postgres_engine() %}{{ return({
    'oldest_version': [13, 0],
    'runs_python': false,
    'trains': false,
    'trained_table': none,
    'parquet_files': none,
    'before_model': 'set local enable_nestloop = off; set local jit = off',
    'after_table': 'analyze %s',
    'swaps_tables': true,
    'stored_in_order': false,
    'dense_keys': none,
    'tables_named': postgres_tables_named,
    'describe': 'select attname, format_type(atttypid, null) from pg_attribute'
        ~ ' where attrelid = cast(%(quoted)s as regclass) and attnum > 0 and not attisdropped order by attnum',

    'float': 'cast(%s as double precision)',
    'text': 'cast(%s as text)',
    'escapes': {"'": "''"},
    'name_quote': '"',
    'bytewise': '%s collate "C"',
    'decoded': '%(bytes)s',
    'composed': 'normalize(%s)',
    'case_folded': 'lower(%s)',
    'hex_integer': "cast(cast('x' || %s as bit(32)) as bigint)",
    'row_hash': 'hashtextextended(cast(row(%s) as text), 0)',
    'joined': "string_agg(distinct %(text)s collate \"C\", ', ' order by %(text)s collate \"C\")",
    'latest': '(array_agg(%(value)s order by %(time)s desc, %(value)s desc) filter (where %(value)s is not null))[1]',

    'matches': '%s ~ %s',
    'replaced': "regexp_replace(%s, %s, %s, 'g')",
    'group_mark': '\\',
    'all_matches': "array(select (regexp_matches(%s, %s, 'g'))[1])",
    'split': 'string_to_array(%s, %s)',
    'separator': '%s',

    'require_utc': none,
    'seconds_between': 'extract(epoch from %s) - extract(epoch from %s)',
    'from_epoch_seconds': "timezone('UTC', to_timestamp(%s))",
    'time': 'cast(%s as timestamp)',
    'zoned_time': "timezone('UTC', cast(%s as timestamptz))",
    'time_by_pattern': none,

    'array': 'array[%s]',
    'array_size': 'cardinality(%s)',
    'element_at': '(%s)[%s]',
    'flattened': '%s',
    'mapped': 'array(select %(value)s from unnest(%(tokens)s) as token)',
    'field_of_each': '(%(records)s).%(field)s',
    'element': 'unnest(%s)',
    'places': 'generate_series(1, %(size)s) as place from %(relation)s',
}) }}{% endmacro %}


{% macro postgres_tables_named(part) %}
    {{ return(tables_in_information_schema(
        part, "case when has_schema_privilege(table_schema, 'usage') "
        ~ "then has_table_privilege(format('%I.%I', table_schema, table_name), 'select') end"
    )) }}
{% endmacro %}
