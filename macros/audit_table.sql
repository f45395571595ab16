{# A table on DuckDB, replaced within one transaction. dbt's own builds a copy and then renames and drops,
   which for most of these models takes longer than the query. #}
{% materialization audit_table, adapter='duckdb', supported_languages=['sql'] %}
    {% set existing, relation = load_cached_relation(this), this.incorporate(type='table') %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        {% if existing %}drop {{ existing.type }} if exists {{ existing }};{% endif %}
        {{ create_table_as(false, relation, compiled_code) }}
    {% endcall %}
    {% do adapter.cache_dropped(existing) if existing %}
    {{ run_hooks(post_hooks) }}
    {% do persist_docs(relation, model) %}
    {{ adapter.commit() }}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
