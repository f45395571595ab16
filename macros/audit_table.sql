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
