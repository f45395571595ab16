{# Where an input lies, with its columns; or none if it is not given, or not built yet. #}
{% macro locate_input(name, settings) %}
    {% set entry, key = settings.inputs.get(name, {'columns': {}}), 'audit_inputs.' ~ name %}
    {% set input = {'name': name, 'key': key, 'label': key, 'entry': entry} %}
    {% if 'ref' in entry or 'source' in entry %}
        {% set relation = source(*entry.source) if 'source' in entry else ref(*as_list(entry.ref)) %}
        {% do input.update(relation=relation.render()) if is_building() or (execute and load_relation(relation)) %}
    {% elif runs_python() %}
        {% set ledger = ref('bias_audit', 'stg_audit__files') %}
        {% if execute and load_relation(ledger) %}
            {% for row in run_query('select * from ' ~ ledger.render() ~ " where problem is null and input_name = '" ~ name ~ "'") %}
                {% do input.update(relation=step_table(name), label=row.label or key, entry=dict(entry, **fromjson(row.options))) %}
            {% endfor %}
        {% endif %}
    {% elif 'path' in entry and execute %}
        {% do input.update(relation=parquet_files(entry.path, key)) %}
    {% endif %}
    {% if 'relation' not in input %}
        {{ return(none) }}
    {% endif %}
    {% set columns, place = describe_columns(input.relation), ['audit_file', 'audit_line'] %}
    {{ return(dict(
        input,
        columns=dict(columns.items() | rejectattr(0, 'in', place)),
        place_columns=place if place[0] in columns else [],
    )) }}
{% endmacro %}


{# A Parquet path, where no Python runs. Uncommitted files and folder names must not pass for data. #}
{% macro parquet_files(path, key) %}
    {% if target.type == 'spark' %}
        {{ return('parquet.' ~ quoted_name(path)) }}
    {% endif %}
    {% set folder = modules.re.sub('[^/]*([*?\\[].*|[.]parquet)$', '', path) %}
    {% set folder = folder if folder != path else path.rstrip('/') ~ '/' %}
    {% for table_format, log in {'Delta': '_delta_log/*', 'Iceberg': 'metadata/*.metadata.json'}.items()
        if run_query('from glob(' ~ array_of([text_literal(folder ~ log), text_literal(folder ~ '../' ~ log)]) ~ ') limit 1') | length %}
        {% do exceptions.raise_compiler_error(
            key ~ '.path lies in a ' ~ table_format ~ ' table, whose files include deleted rows. Read it in a model, and use `ref`.'
        ) %}
    {% endfor %}
    {% set files, partitions = [], [] %}
    {% for row in run_query('from glob(' ~ array_of([text_literal(path)] + ([] if '**' in path else [text_literal(path ~ '/**/*.parquet')])) ~ ')')
        if row[0] == path or not modules.re.search('(^|/)([.]|_[^=/]*/)', row[0][folder | length:]) %}
        {% do files.append(text_literal(modules.re.sub('([*?\\[])', '[\\1]', row[0]))) %}
        {% do partitions.extend(modules.re.findall('(?:^|/)(\\w+)=[^/]*(?=/)', row[0])) if loop.first %}
    {% endfor %}
    {% set scan = 'read_parquet(' ~ array_of(files or [text_literal(path)]) ~ ', hive_partitioning = false)' %}
    {% set own = describe_columns(scan) | map('lower') | list %}
    {% set sql %}
        (select *{% for name in partitions if name | lower not in own %}, nullif(
            url_decode(regexp_extract(filename, '(?:^|/){{ name }}=([^/]*)/', 1)), '__HIVE_DEFAULT_PARTITION__'
        ) as {{ quoted_name(name) }}{% endfor %} from {{ scan }}) as files
    {% endset %}
    {{ return(sql) }}
{% endmacro %}
