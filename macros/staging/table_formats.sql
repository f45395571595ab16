{# A Delta, Iceberg or Hudi table keeps deleted rows in its Parquet files, so a path into one is refused.
   ingest/finding.py does the same where Python runs. #}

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
        {% for log in ['_delta_log/*', 'metadata/*.metadata.json', '.hoodie/*', '.hoodie_partition_metadata*'] %}
            {% do patterns.append(place ~ log) %}
        {% endfor %}
    {% endfor %}
    {{ return(patterns) }}
{% endmacro %}


{# `files` selects the paths that match table_logs(), and perhaps others. #}
{% macro refuse_table_formats(files, key) %}
    {% set marks = {'Delta': '_delta_log/.*', 'Iceberg': 'metadata/.*[.]metadata[.]json', 'Hudi': '[.]hoodie.*'} %}
    {% for row in run_query(
        'select path from ' ~ files ~ ' where ' ~ matches('path', '(.*/)?(' ~ marks.values() | join('|') ~ ')') ~ ' limit 1'
    ) %}
        {% for name, mark in marks.items() if modules.re.search(mark, row[0]) %}
            {% do exceptions.raise_compiler_error(
                key ~ '.path lies in a table of the format ' ~ name ~ ', whose files include deleted rows. Read it in a model, and use `ref`.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
