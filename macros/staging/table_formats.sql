{# What a Parquet path must not hold, where no Python reads it. ingest/commits.py looks for the same logs. #}

{% macro is_marker(name) %}
    {{ return(modules.re.fullmatch(audit_constants().marker, name) is not none) }}
{% endmacro %}


{% macro other_format() %}
    {{ return('.*[.](csv|tsv|txt|dat|jsonl?|xlsx|gz|zip|zst|bz2|xz|orc|feather|arrow|avro|md)') }}
{% endmacro %}


{% macro refuse_other_format(file, key) %}
    {% do exceptions.raise_compiler_error(
        key ~ '.path holds ' ~ file ~ ', but only Parquet is read here. If it holds data, read it in a model and use `ref`. '
        ~ 'If not, leave it out with a pattern such as folder/*.parquet.'
    ) if modules.re.fullmatch(other_format(), file | lower) %}
{% endmacro %}


{# The columns that a file must not lack if others have them, since its rows would be dropped or given to another system. #}
{% macro columns_of_every_file(entry) %}
    {% set names = [] %}
    {% for name in ['user_id', 'item_id', 'algorithm'] + entry.columns.values() | list + entry.get('keep', {}) | list
        if '' not in as_list(entry.get('keep', {}).get(name, [])) %}
        {% do names.append(fold_name(name)) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro refuse_lacking(file, column, key) %}
    {% do exceptions.raise_compiler_error(
        file ~ ' has no column "' ~ column ~ '", but other files of ' ~ key ~ ' do. Add that column to the file, or name a path without it.'
    ) %}
{% endmacro %}


{% macro refuse_uncommitted(key, writer) %}
    {% do exceptions.raise_compiler_error(
        key ~ '.path lies in a folder that ' ~ writer ~ ' writes, where some files may be uncommitted or replaced. Have that '
        ~ 'writer read the folder and save it as a table, and use `source`. On DuckDB, audit_standalone: true also reads it rightly.'
    ) %}
{% endmacro %}


{# The folder that a path starts from, with its last slash. #}
{% macro folder_of_path(path) %}
    {% set folder = modules.re.sub('[^/]*([*?\\[{].*|[.]parquet)$', '', path) %}
    {{ return(folder if folder != path else path.rstrip('/') ~ '/') }}
{% endmacro %}


{# The highest folder that could be the table of a path: a partition, or Iceberg's `data`, lies within one. #}
{% macro table_root(path) %}
    {{ return(modules.re.sub('(?<![^/])((data|[^/]*=[^/]*)/)+$', '', folder_of_path(path))) }}
{% endmacro %}


{# Patterns for the logs of any table from `root` down to these folders. #}
{% macro table_logs(root, folders) %}
    {% set places = {root: true} %}
    {% for folder in folders %}
        {% for slash in modules.re.finditer('(?<![^/])[^/=]+/', folder) if slash.end() > root | length %}
            {% do places.update({folder[:slash.end()]: true}) %}
        {% endfor %}
    {% endfor %}
    {% set patterns = [] %}
    {% for place in places %}
        {% for log in ['_delta_log/*', 'metadata/*.metadata.json', '.hoodie/*', '.hoodie_partition_metadata*', '_spark_metadata/*'] %}
            {% do patterns.append(place ~ log) %}
        {% endfor %}
    {% endfor %}
    {% for folder in folders %}
        {% do patterns.extend([folder ~ '_started_*', folder ~ '_committed_*']) %}
    {% endfor %}
    {{ return(patterns) }}
{% endmacro %}


{# `files` selects the paths that match table_logs(), and perhaps others. #}
{% macro refuse_table_formats(files, key) %}
    {% set marks = {'Delta': '_delta_log/.*', 'Iceberg': 'metadata/.*[.]metadata[.]json', 'Hudi': '[.]hoodie.*'} %}
    {% set writers = {'Databricks': '_(started|committed)_[^/]*', "Spark's streaming": '_spark_metadata/.*'} %}
    {% for row in run_query(
        'select path from ' ~ files ~ ' where '
        ~ matches('path', '(.*/)?(' ~ dict(marks, **writers).values() | join('|') ~ ')') ~ ' limit 1'
    ) %}
        {% for name, mark in writers.items() if modules.re.search('(^|/)' ~ mark ~ '$', row[0]) %}
            {% do refuse_uncommitted(key, name) %}
        {% endfor %}
        {% for name, mark in marks.items() if modules.re.search(mark, row[0]) %}
            {% do exceptions.raise_compiler_error(
                key ~ '.path lies in a table of the format ' ~ name ~ ', whose files include deleted rows. Read it in a model, and use `ref`.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
