{# dbt replaces whatever has a model's name. We replace only what we built. #}

{# In the first model, so that a whole build stops before it changes anything. #}
{% macro require_own_relations() %}
    {% set marks = {'stg_audit__progress': 'settings_hash', 'stg_audit__settings': 'settings_json'} %}
    {% set found = [] %}
    {% for name, column in marks.items() if built_relation(name) and column in describe_columns(built_relation(name).render()) %}
        {% do found.append(name) %}
    {% endfor %}
    {% for node in our_nodes('model') %}
        {% do require_own_relation(node, is_first_build=not found) %}
    {% endfor %}
{% endmacro %}


{# Also before each model, which may be selected alone. A public table is known by its columns. The other names are ours
   once we have built here, or where they say so. #}
{% macro require_own_relation(node, is_first_build=false) %}
    {% set existing = load_relation(relation_of(node)) %}
    {% if not existing %}
        {{ return(none) }}
    {% endif %}
    {% set is_known = not is_first_build or 'bias_audit' in existing.schema ~ existing.identifier %}
    {% set is_ours = has_columns(existing, node.columns, is_exact=not is_known) if is_public(node) else is_known %}
    {% do exceptions.raise_compiler_error(
        'bias-audit would replace ' ~ existing ~ ', which it did not build. Give the package a schema of its own, with '
        ~ '`models: {bias_audit: {+schema: NAME}}` in dbt_project.yml, or rename that ' ~ existing.type ~ '. It is unchanged.'
    ) if not is_ours %}
{% endmacro %}


{# A release adds its columns at the end, so an earlier one's table has the first of them: half, or at least eight. #}
{% macro has_columns(relation, names, is_exact=true) %}
    {% set own, names = describe_columns(relation.render()) | sort, names | list %}
    {% set least = names | length if is_exact else [names | length / 2, 8] | min %}
    {{ return(own == names[:own | length] | sort and own | length >= least) }}
{% endmacro %}


{# The pre-hook of every model. #}
{% macro before_model() -%}
    {%- do require_own_relation(model) if is_a_guest() and is_public(model) -%}
    {{ engine().before_model }}
{%- endmacro %}


{# Whether dbt is building in a database that others use too. A call has no graph, and the working file is ours alone. #}
{% macro is_a_guest() %}
    {{ return(
        execute and graph is defined and flags.WHICH in ['run', 'build', 'retry', 'test']
        and not (runs_python() and target.database == 'warehouse')
    ) }}
{% endmacro %}
