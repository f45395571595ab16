{# The Parquet files that a Python model names in `column`, each row with its file's `path`. #}
{% macro step_files(relation, column, kinds) -%}
    {%- set paths = [] -%}
    {%- for row in step_results(relation, column) if row[column] -%}
        {#- DuckDB reads [, * and ? in a path as a pattern. -#}
        {%- do paths.append(modules.re.sub('([*?\\[])', '[\\1]', row[column])) -%}
    {%- endfor -%}
    {%- if paths -%}
        select {{ kinds | join(', ') }}, filename as path
        from {{ parquet_relation(paths | unique | list) }}
    {%- else -%}
        {{ literal_rows(dict(kinds, path='text'), []) }}
    {%- endif -%}
{%- endmacro %}


{# The Python models that made lists in this build. #}
{% macro ledgers(settings) %}
    {% if runs_python(settings) %}
        {{ return([
            ref('bias_audit', 'int_audit__training'), ref('bias_audit', 'int_audit__reranking')
        ]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}
