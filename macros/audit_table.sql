{# The history tables on every engine, and the other tables on DuckDB, where dbt's own materialization takes longer
   than most of these queries. History only grows, whatever a host project says of full refreshes or strategies. #}
{% materialization audit_table, default, supported_languages=['sql'] %}
    {% set existing, relation = load_cached_relation(this), this.incorporate(type='table') %}
    {% set grows = model.name in bias_audit.stored_tables() and existing and existing.is_table %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {% if existing and not grows %}
        {% call statement('drop') %}drop {{ existing.type }} if exists {{ existing }}{% endcall %}
        {% do adapter.cache_dropped(existing) %}
    {% endif %}
    {% call statement('main') %}
        {{ 'insert into ' ~ relation ~ ' ' ~ compiled_code if grows else create_table_as(false, relation, compiled_code) }}
    {% endcall %}
    {% do create_indexes(relation) if not grows %}
    {{ run_hooks(post_hooks) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=grows) if config.get('grants') %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# A project's `+materialized` wins over a package's. Tables and views give the same figures, but an incremental model
   would pile up runs, and rows cannot be added to a view. #}
{% macro require_safe_materializations() %}
    {% set nodes = graph.nodes.values() if execute and project_name != 'bias_audit' else [] %}
    {% for node in nodes if node.package_name == 'bias_audit' and node.resource_type == 'model' %}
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


{% macro relation_of(node) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias)) }}
{% endmacro %}
