{# What DuckDB can do, and how it spells what engines spell differently. Each engine's file has the same keys. #}
{% macro duckdb_engine() %}{{ return({
    'oldest_version': [1, 3],
    'runs_python': true,
    'trains': true,
    'trained_table': none,
    'parquet_files': duckdb_parquet_files,
    'before_model': '',
    'after_table': '',
    'swaps_tables': true,
    'stored_in_order': true,
    'dense_keys': ['set session perfect_ht_threshold = %d', 'reset session perfect_ht_threshold'],
    'tables_named': tables_in_information_schema,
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
    'joined': "string_agg(distinct %(text)s, ', ' order by %(text)s)",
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


{# A Parquet path, where no Python runs. Every file that is no marker is read or refused, as in ingest/finding.py. #}
{% macro duckdb_parquet_files(path, key, needed=[]) %}
    {% set files, folders, partitions = [], {}, [] %}
    {% for name in duckdb_data_files(path) %}
        {% do refuse_other_format(name, key) %}
        {% set file = modules.re.sub('([*?\\[])', '[\\1]', name) %}
        {% do files.append(text_literal(file)) %}
        {% do folders.update({file[:file.rfind('/') + 1]: true}) %}
        {% do partitions.extend(modules.re.findall('(?:^|/)(\\w[\\w .-]*)=[^/]*(?=/)', name) | reject('in', partitions) | list) %}
    {% endfor %}
    {% set logs = [] %}
    {% for pattern in table_logs(table_root(path), folders) %}
        {% do logs.append(text_literal(pattern)) %}
    {% endfor %}
    {% do refuse_table_formats('glob(' ~ array_of(logs) ~ ') as logs (path)', key) %}
    {% set listed = array_of(files or [text_literal(path)]) %}
    {% set scan = 'read_parquet(' ~ listed ~ ', hive_partitioning = false, union_by_name = ' ~ duckdb_columns_differ(listed, key, needed) ~ ')' %}
    {% set own = describe_columns(scan) | map('lower') | list %}
    {% set sql %}
        (select *{% for name in partitions if name | lower not in own %}, nullif(
            url_decode(regexp_extract(filename, '(?:^|/){{ name }}=([^/]*)/', 1)), '__HIVE_DEFAULT_PARTITION__'
        ) as {{ quoted_name(name) }}{% endfor %} from {{ scan }}) as files
    {% endset %}
    {{ return(sql) }}
{% endmacro %}


{# The files that a path matches, and those within the folders that it matches. `**` follows no link, but `*` does. #}
{% macro duckdb_data_files(path) %}
    {% set folder, patterns, names = folder_of_path(path), [text_literal(path)], [] %}
    {% for depth in range(1 if '://' in path else 7) if '**' not in path %}
        {% do patterns.append(text_literal(path.rstrip('/') ~ ('/*' * depth or '/**'))) %}
    {% endfor %}
    {% for row in run_query('select distinct filename from read_blob(' ~ array_of(patterns) ~ ') where size > 0 order by 1') %}
        {% set within = row[0][folder | length:] %}
        {% do names.append(row[0]) if row[0] == path
            or not modules.re.search('(^|/)([.]|_[^=/]*/)', within) and not is_marker(within.rpartition('/')[2]) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# DuckDB would take the first file's columns for all. A log may gain a column, but files that disagree are refused.
   A schema's first name is that of its root, which differs between writers. #}
{% macro duckdb_columns_differ(files, key, needed) %}
    {% set shapes = run_query(
        'select min(file_name), to_json(names) from (select file_name, list_sort(list_distinct(list(lower(name))[2:])) as names '
        ~ 'from parquet_schema(' ~ files ~ ') group by file_name) group by names order by len(names) desc, 1'
    ) %}
    {% for shape in shapes[1:] if fromjson(shape[1]) | reject('in', fromjson(shapes[0][1])) | list %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ key ~ '.path, ' ~ shape[0] ~ ' and ' ~ shapes[0][0] ~ ' have different columns. Name a path with '
            ~ 'only one kind of file, or unite them in a model and use `ref`.'
        ) %}
    {% endfor %}
    {% for shape in shapes[1:] %}
        {% for name in fromjson(shapes[0][1]) if fold_name(name) in needed and name not in fromjson(shape[1]) %}
            {% do refuse_lacking(shape[0], name, key) %}
        {% endfor %}
    {% endfor %}
    {{ return('true' if shapes | length > 1 else 'false') }}
{% endmacro %}
