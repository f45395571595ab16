{# Spark's times are in the session's zone. It cannot compose accents, but under the unicode collation both forms are equal.
   It reads ${x} in a literal as a variable. #}
{% macro spark_engine() %}{{ return({
    'runs_python': false,
    'trains': true,
    'trained_table': spark_trained_table,
    'parquet_files': spark_parquet_files,
    'before_model': '',
    'after_table': '',
    'swaps_tables': false,
    'stored_in_order': false,
    'dense_keys': none,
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
    'joined': "array_join(sort_array(collect_list(%(text)s)), ', ')",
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
{% macro spark_parquet_files(path, key) %}
    {% if '://' in path or not stored_state() %}
        {% set root, choices = table_root(path), [] %}
        {% for pattern in [path] + table_logs(root, [path.rstrip('/') ~ '/']) %}
            {% do choices.append(pattern[root | length:] or '*') %}
        {% endfor %}
        {% do refuse_table_formats('binaryFile.' ~ quoted_name(root ~ '{' ~ choices | join(',') ~ '}'), key) %}
    {% endif %}
    {{ return('parquet.' ~ quoted_name(path)) }}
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
