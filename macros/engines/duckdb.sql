{# What DuckDB can do, and how it spells what engines spell differently. Each engine's file has the same keys. #}
{% macro duckdb_engine() %}{{ return({
    'runs_python': true,
    'trains': true,
    'trained_table': none,
    'parquet_files': duckdb_parquet_files,
    'before_model': '',
    'after_table': '',
    'swaps_tables': true,
    'stored_in_order': true,
    'dense_keys': ['set session perfect_ht_threshold = %d', 'reset session perfect_ht_threshold'],
    'describe': 'describe select * from %(relation)s',

    'float': 'cast(%s as double)',
    'text': 'cast(%s as text)',
    'escapes': {"'": "''"},
    'name_quote': '"',
    'bytewise': '%s',
    'decoded': 'coalesce(try(decode(%(bytes)s)), cast(%(bytes)s as text))',
    'composed': 'nfc_normalize(%s)',
    'case_folded': 'lower(%s)',
    'hex_integer': "cast('0x' || %s as bigint)",
    'row_hash': 'hash(%s)',
    'joined': "string_agg(%(text)s, ', ' order by %(text)s)",
    'latest': 'max_by(%(value)s, (%(time)s, %(value)s)) filter (where %(value)s is not null)',

    'matches': '%s ~ %s',
    'replaced': "regexp_replace(%s, %s, %s, 'g')",
    'group_mark': '\\',
    'all_matches': 'regexp_extract_all(%s, %s, 0)',
    'split': 'string_to_array(%s, %s)',
    'separator': '%s',

    'require_utc': none,
    'seconds_between': 'extract(epoch from %s) - extract(epoch from %s)',
    'from_epoch_seconds': 'make_timestamp(cast((%s) * 1000000 as bigint))',
    'time': 'try_cast(%s as timestamp)',
    'zoned_time': "timezone('UTC', try_cast(%s as timestamptz))",
    'time_by_pattern': 'try_strptime(%s, %s)',

    'array': 'array[%s]',
    'array_size': 'len(%s)',
    'element_at': '(%s)[%s]',
    'flattened': 'flatten(%s)',
    'mapped': '[%(value)s for token in %(tokens)s]',
    'field_of_each': '[entry.%(field)s for entry in %(records)s]',
    'element': 'unnest(%s)',
    'places': 'unnest(generate_series(1, %(size)s)) as place from %(relation)s',
}) }}{% endmacro %}


{# A Parquet path, where no Python runs. Uncommitted files and folder names must not pass for data. #}
{% macro duckdb_parquet_files(path, key) %}
    {% set folder, files, folders, partitions = folder_of_path(path), [], {}, [] %}
    {% for row in run_query('from glob(' ~ array_of([text_literal(path)] + ([] if '**' in path else [text_literal(path ~ '/**/*.parquet')])) ~ ')')
        if row[0] == path or not modules.re.search('(^|/)([.]|_[^=/]*/)', row[0][folder | length:]) %}
        {% set file = modules.re.sub('([*?\\[])', '[\\1]', row[0]) %}
        {% do files.append(text_literal(file)) %}
        {% do folders.update({file.rpartition('/')[0] ~ '/': true}) %}
        {% do partitions.extend(modules.re.findall('(?:^|/)(\\w+)=[^/]*(?=/)', row[0])) if loop.first %}
    {% endfor %}
    {% set logs = [] %}
    {% for pattern in table_logs(table_root(path), folders) %}
        {% do logs.append(text_literal(pattern)) %}
    {% endfor %}
    {% do refuse_table_formats('glob(' ~ array_of(logs) ~ ') as logs (path)', key) %}
    {% set scan = 'read_parquet(' ~ array_of(files or [text_literal(path)]) ~ ', hive_partitioning = false)' %}
    {% set own = describe_columns(scan) | map('lower') | list %}
    {% set sql %}
        (select *{% for name in partitions if name | lower not in own %}, nullif(
            url_decode(regexp_extract(filename, '(?:^|/){{ name }}=([^/]*)/', 1)), '__HIVE_DEFAULT_PARTITION__'
        ) as {{ quoted_name(name) }}{% endfor %} from {{ scan }}) as files
    {% endset %}
    {{ return(sql) }}
{% endmacro %}
