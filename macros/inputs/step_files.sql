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


{# On Spark, `bias-audit refresh` trains between two dbt runs and leaves the tables `ledger` and
   `lists`. Returns one of them, or none when nothing is trained. #}
{% macro spark_table(name) %}
    {% set settings_table = ref('bias_audit', 'input_audit__settings') %}
    {% if target.type != 'spark' or not audit_settings().algorithms or not is_building() %}
        {{ return(none) }}
    {% endif %}
    {% set prefix = this.schema ~ '.audit_spark_' %}
    {% set is_fresh = run_query('show tables in ' ~ this.schema ~ " like 'audit_spark_ledger'") | length
        and run_query(
            'select 1 from ' ~ prefix ~ 'ledger inner join ' ~ settings_table ~ ' using (run_id) limit 1'
        ) | length %}
    {% if not is_fresh %}
        {% do exceptions.raise_compiler_error(
            'dbt cannot train on Spark by itself. Run `bias-audit refresh --target spark`.'
        ) %}
    {% endif %}
    {{ return(prefix ~ name) }}
{% endmacro %}
