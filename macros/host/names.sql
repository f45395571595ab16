{# dbt names this package's nodes with this macro, and the host's with its own. A host may put everything in the target's
   schema, as generate_schema_name_for_env does, where `cohorts` or `recommendations` may well be taken. #}
{% macro generate_alias_name(custom_alias_name=none, node=none) %}
    {% set host = context.get(project_name, {}) if project_name != 'bias_audit' else {} %}
    {% set alias = host.get('generate_alias_name', dbt.generate_alias_name)(custom_alias_name, node) | trim %}
    {% set is_shared = node and node.schema | lower == target.schema | lower %}
    {% set is_named_by_us = not custom_alias_name and node and node.test_metadata is undefined %}
    {{ return(bias_audit.shared_prefix() ~ alias if is_shared and is_named_by_us else alias) }}
{% endmacro %}


{% macro shared_prefix() %}
    {{ return('bias_audit_') }}
{% endmacro %}


{% macro our_nodes(kind) %}
    {{ return(graph.nodes.values() | selectattr('package_name', '==', 'bias_audit') | selectattr('resource_type', '==', kind) | list) }}
{% endmacro %}


{# By the name, since a host can change a model's `access`. #}
{% macro is_public(node) %}
    {{ return('audit__' not in node.name) }}
{% endmacro %}


{% macro relation_of(node) %}
    {{ return(api.Relation.create(node.get('database'), node.schema, node.alias)) }}
{% endmacro %}


{% macro built_relation(name) %}
    {{ return(load_relation(relation_of(graph.nodes['model.bias_audit.' ~ name]))) }}
{% endmacro %}
