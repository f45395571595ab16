{# A host's configs win over a package's. Those that would lose the history, or let a breach pass, stop the build. #}

{# Tables and views give the same figures, but an incremental model would pile up runs, and rows cannot be added to a view. #}
{% macro require_safe_materializations() %}
    {% for node in (our_nodes('model') if execute and project_name != 'bias_audit' else []) %}
        {% set kind, is_history = node.config.materialized, node.name in stored_tables() %}
        {% set is_safe = {
            'audit_table': true,
            'table': not is_history or swaps_tables(node),
            'view': not is_history and node.name != 'stg_audit__progress',
        }.get(kind) %}
        {% do exceptions.raise_compiler_error(
            'dbt_project.yml sets `+materialized: ' ~ kind ~ "` for bias-audit's models too, which would "
            ~ ('erase its history' if is_history and kind != 'incremental' else 'spoil its results') ~ '. Under `models:`, move that line into `'
            ~ project_name ~ ':`, so that it applies to your own models alone. The history is unchanged.'
        ) if not is_safe %}
    {% endfor %}
{% endmacro %}


{# Whether dbt builds a table beside the old one. On Spark, and in catalogues such as DuckLake, it drops the old one first. #}
{% macro swaps_tables(node) %}
    {{ return(engine().swaps_tables and (
        adapter.catalog_supports_rename is undefined or adapter.catalog_supports_rename(relation_of(node))
    )) }}
{% endmacro %}


{% macro require_tests_to_fail(policy) %}
    {% set can_fail = policy.fail_on != 'none' or policy.require_evidence or 'max_age_days' in policy %}
    {% if not (can_fail and execute and graph is defined and flags.WHICH in ['run', 'build', 'retry', 'test']) %}
        {{ return(none) }}
    {% endif %}
    {% set softened = {} if 'test.bias_audit.audit_policy' in graph.nodes else {'enabled': 'false'} %}
    {% for test in our_nodes('test') %}
        {% for name, usual in {'severity': ['error'], 'error_if': ['!=0', '>0'], 'fail_calc': ['count(*)']}.items()
            if test.config[name] | lower | replace(' ', '') not in usual %}
            {% do softened.update({name: test.config[name]}) %}
        {% endfor %}
        {% do softened.update(limit=0) if test.config.limit == 0 %}
    {% endfor %}
    {% for name, value in softened.items() %}
        {% do exceptions.raise_compiler_error(
            'dbt_project.yml sets `+' ~ name ~ ': ' ~ value ~ "` for bias-audit's tests too, so a breach might not fail the build. "
            ~ 'Under `data_tests:`, move that line into `' ~ project_name ~ ':`, so that it applies to your own tests alone. For an audit '
            ~ 'that never fails, set audit_policy to {fail_on: none}.'
        ) %}
    {% endfor %}
{% endmacro %}


{% macro require_tested_engine_version() %}
    {% set found = modules.re.search('(\\d+)[.](\\d+)', run_query('select version()')[0][0]) %}
    {% set oldest = engine().oldest_version %}
    {% do exceptions.raise_compiler_error(
        'The target runs ' ~ target.type ~ ' ' ~ found[0] ~ ', which lacks SQL that bias-audit uses. It needs version '
        ~ oldest | join('.') ~ ' or later.'
    ) if [found[1] | int, found[2] | int] < oldest %}
{% endmacro %}


{# Dagster takes a test of several models for a check only if it names one. Otherwise it may skip the test. #}
{% macro checked_asset(model) %}
    {{ return({'dagster': {'ref': {'name': model, 'package': 'bias_audit'}}}) }}
{% endmacro %}
