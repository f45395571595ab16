{# Spark's times are in the session's zone. It cannot compose accents, but under the unicode collation both forms are equal.
   It reads ${x} in a literal as a variable. #}
{% macro spark_engine() %}{{ return({
    'oldest_version': [4, 0],
    'runs_python': false,
    'trains': true,
    'trained_table': spark_trained_table,
    'parquet_files': spark_parquet_files,
    'before_model': '',
    'after_table': '',
    'swaps_tables': false,
    'stored_in_order': false,
    'dense_keys': none,
    'tables_named': spark_tables_named,
    'describe': 'describe select * from %(relation)s',

    'float': 'cast(%s as double)',
    'text': 'cast(%s as string)',
    'escapes': {'\\': '\\\\', "'": "\\'", '$': '\\u0024'},
    'name_quote': '`',
    'bytewise': '%s',
    'decoded': '%(bytes)s',
    'composed': '%s',
    'case_folded': 'lower(%s) collate unicode',
    'hex_integer': 'cast(conv(%s, 16, 10) as bigint)',
    'row_hash': 'xxhash64(%s)',
    'joined': "array_join(sort_array(collect_set(%(text)s)), ', ')",
    'latest': 'max_by(%(value)s, (%(time)s, %(value)s)) filter (where %(value)s is not null)',

    'matches': '%s rlike %s',
    'replaced': 'regexp_replace(%s, %s, %s)',
    'group_mark': '$',
    'all_matches': 'regexp_extract_all(%s, %s, 0)',
    'split': 'split(%s, %s)',
    'separator': '\\Q%s\\E',

    'require_utc': spark_require_utc,
    'seconds_between': 'unix_timestamp(%s) - unix_timestamp(%s)',
    'from_epoch_seconds': 'timestamp_seconds(%s)',
    'time': 'try_cast(%s as timestamp)',
    'zoned_time': 'try_cast(%s as timestamp)',
    'time_by_pattern': none,

    'array': 'array(%s)',
    'array_size': 'array_size(%s)',
    'element_at': 'try_element_at(%s, cast(%s as int))',
    'flattened': 'flatten(filter(%s, path -> path is not null))',
    'mapped': 'transform(%(tokens)s, token -> %(value)s)',
    'field_of_each': '(%(records)s).%(field)s',
    'element': 'try_element_at(%s, cast(place as int))',
    'places': 'place from %(relation)s lateral view explode(sequence(1, %(size)s)) as place',
}) }}{% endmacro %}


{# Spark refuses a pattern that matches nothing, so the path itself is one of the choices. It also logs a warning for any
   pattern, which `refresh` spares users by checking local folders itself. #}
{% macro spark_parquet_files(path, key, needed=[]) %}
    {% if path not in stored_state().get('checked_paths', []) %}
        {% set root, choices = table_root(path), [] %}
        {% for pattern in [path] + table_logs(root, [path.rstrip('/') ~ '/']) %}
            {% do choices.append(pattern[root | length:] or '*') %}
        {% endfor %}
        {% do refuse_table_formats('binaryFile.' ~ quoted_name(root ~ '{' ~ choices | join(',') ~ '}'), key) %}
        {% do spark_require_committed(path, key) %}
    {% endif %}
    {% do spark_require_every_file(path, key) %}
    {% set scan = 'parquet.' ~ quoted_name(path) %}
    {% set merged = '(select * from ' ~ scan ~ ' with (mergeSchema = true)) as files' %}
    {# Spark takes one file's columns for all, unless it is asked to read every footer in every query. #}
    {% set columns = describe_columns(merged) %}
    {% for name, column in columns.items() if fold_name(name) in needed %}
        {% for row in run_query(
            'select min(case when filled = 0 then file end), max(filled) from (select _metadata.file_path as file, count('
            ~ column.sql ~ ') as filled from ' ~ scan ~ ' with (mergeSchema = true) group by 1)'
        ) if row[0] and row[1] %}
            {% do refuse_lacking(row[0], name, key) %}
        {% endfor %}
    {% endfor %}
    {{ return(scan if describe_columns(scan) | length == columns | length else merged) }}
{% endmacro %}


{# Spark heeds a stream's log only when it reads the whole folder, and never shows that log. So it is asked for both. #}
{% macro spark_require_committed(path, key) %}
    {% set table = modules.re.sub('(?<![^/])([^/]*=[^/]*/)+$', '', folder_of_path(path)) %}
    {% set parts = '(select path from binaryFile.' ~ quoted_name(path) ~ ') where ' ~ matches('path', '.*/part-[0-9]+-[^/]*') %}
    {% if table != path.rstrip('/') ~ '/' and run_query('select 1 from ' ~ parts ~ ' limit 1') | length %}
        {% do refuse_uncommitted(key, "Spark's streaming") if run_query(
            'select path from ' ~ parts ~ ' except select path from binaryFile.' ~ quoted_name(table)
            ~ ' with (recursiveFileLookup = true) limit 1'
        ) | length %}
    {% endif %}
{% endmacro %}


{# Spark passes over a subfolder that is no partition, and a file that lies beside partitions. It cannot see
   Databricks' markers, but their files have `-tid-` in their names. #}
{% macro spark_require_every_file(path, key) %}
    {% set files = 'binaryFile.' ~ quoted_name(path) %}
    {% set of_databricks = '.*/part-[0-9]+-tid-[0-9]+-[^/]*' %}
    {% for row in run_query(
        'select path, is_read from (select path from ' ~ files ~ ' with (recursiveFileLookup = true)) '
        ~ 'left join (select path, true as is_read from ' ~ files ~ ') using (path) where is_read is null or '
        ~ matches('path', of_databricks ~ '|' ~ other_format(), ignore_case=true) ~ ' order by path limit 1'
    ) %}
        {% do refuse_uncommitted(key, 'Databricks') if modules.re.fullmatch(of_databricks, row[0]) %}
        {% do refuse_other_format(row[0], key) %}
        {% do exceptions.raise_compiler_error(
            'Spark would pass over ' ~ row[0] ~ ' in ' ~ key ~ '.path, since it reads either the files of one folder or '
            ~ 'its key=value folders. Move that file, or unite the folders in a model and use `ref`.'
        ) %}
    {% endfor %}
{% endmacro %}


{% macro spark_tables_named(part) %}
    {% set relations = [] %}
    {% for schema in run_query('show schemas') %}
        {% for row in run_query('show tables in ' ~ schema[0] ~ ' like ' ~ text_literal('*' ~ part ~ '*')) if row[0] %}
            {% do relations.append(api.Relation.create(none, row[0], row[1])) %}
        {% endfor %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{# `bias-audit refresh` trains between two dbt runs, and leaves the fits and their lists as tables. #}
{% macro spark_trained_table(name) %}
    {% set settings_table = ref('bias_audit', 'stg_audit__settings') %}
    {% if not (name in ['fits', 'lists'] and is_building() and audit_settings().algorithms) %}
        {{ return(none) }}
    {% endif %}
    {% if not (run_query('show tables in ' ~ this.schema ~ " like 'audit_step_fits'") | length and run_query(
        'select 1 from ' ~ step_table('fits') ~ ' inner join ' ~ settings_table ~ ' using (run_id) limit 1'
    ) | length) %}
        {% do exceptions.raise_compiler_error('dbt cannot train on Spark by itself. Run `bias-audit refresh --target spark`.') %}
    {% endif %}
    {{ return('(select *, cast(null as timestamp) as served_at, 0 as context_key from ' ~ step_table(name) ~ ') as trained') }}
{% endmacro %}


{# The session is the host's too, so it is not ours to change. #}
{% macro spark_require_utc() %}
    {% for row in run_query(
        "select current_timezone() as zone where unix_timestamp(timestamp '2026-01-01') % 86400 != 0"
        ~ " or unix_timestamp(timestamp '2026-07-01') % 86400 != 0"
    ) %}
        {% do exceptions.raise_compiler_error(
            "Spark's time zone is " ~ row[0] ~ ', which would shift days and windows. In profiles.yml, give the target '
            ~ '`server_side_parameters: {spark.sql.session.timeZone: UTC}`.'
        ) %}
    {% endfor %}
{% endmacro %}
