{# A run with no history beside it need not be a first run. A config may have moved the tables, or it may be a pull
   request's, while production has the history. #}

{# Stored with each run, as hashes, since nothing of a profile is stored. #}
{% macro this_writer() %}
    {{ return({'project': local_md5(project_name), 'target': local_md5(target.name ~ ' ' ~ target.schema)}) }}
{% endmacro %}


{% macro is_slim_ci() %}
    {{ return(graph is defined and (invocation_args_dict.get('defer') or invocation_args_dict.get('state')) is not in [none, false]) }}
{% endmacro %}


{# A pull request's run starts no history, and adds to none of another target's, which a host's schema macro may share. #}
{% macro is_never_recorded() %}
    {% set rows = run_query(
        'select settings_json from ' ~ ref('bias_audit', 'audit_runs') ~ ' order by run_at desc limit 1'
    ) if is_building() and is_slim_ci() else none %}
    {{ return(rows is not none and (rows | length == 0 or fromjson(rows[0][0]).get('writer', this_writer()) != this_writer())) }}
{% endmacro %}


{# For a run with no history of its own: where there is one that it cannot use, or none. Stops if that one is its own. #}
{% macro history_elsewhere() %}
    {% if is_slim_ci() %}
        {{ return('the project that this run is compared with') }}
    {% elif runs_python() or not is_a_guest() %}
        {{ return(none) }}
    {% endif %}
    {% set own, writer, others = relation_of(graph.nodes['model.bias_audit.audit_runs']), this_writer(), [] %}
    {% for relation in engine().tables_named('audit_runs')
        if relation | lower != own | lower and has_columns(relation, stored_columns('audit_runs')) %}
        {% for row in run_query('select settings_json from ' ~ relation ~ ' order by run_at desc limit 1') %}
            {% set stored = fromjson(row[0]) %}
            {% do exceptions.raise_compiler_error(
                "This target's history is in " ~ relation ~ ', but a config such as +schema now puts it in ' ~ own
                ~ ', where it would start empty. Put the config back, or move ' ~ stored_tables() | reverse | join(', ')
                ~ ' to ' ~ own.schema ~ '. To start afresh, drop them. Nothing was changed.'
            ) if stored.writer == writer and (relation.identifier.endswith('audit_runs') or relation.identifier == own.identifier) %}
            {# Each standalone project is an audit of its own, whatever its name. #}
            {% do others.append(relation.schema) if not stored.is_standalone
                and stored.get('writer', writer).project == writer.project %}
        {% endfor %}
    {% endfor %}
    {{ return('audit.duckdb' if stored_state().tables else others | sort | first | default(none)) }}
{% endmacro %}


{% macro require_history_in_place() %}
    {% set own = built_relation('audit_runs') %}
    {% set place = relation_of(graph.nodes['model.bias_audit.audit_runs']) %}
    {% do history_elsewhere() if not (runs_python() or own and has_rows(own) or under_its_other_name(place, 'audit_runs')) %}
{% endmacro %}


{# The same history table in the same schema, with or without the prefix of a shared one. #}
{% macro under_its_other_name(relation, table) %}
    {% for name in [table, shared_prefix() ~ table] if name != relation.identifier %}
        {% set other = load_relation(relation.replace_path(identifier=name)) %}
        {% if other and other.is_table and has_columns(other, stored_columns(table)) %}
            {{ return(other) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The tables with this part in their name, to which a host's generate_alias_name may add anything. #}
{% macro tables_in_information_schema(part, condition='true') %}
    {% set relations = [] %}
    {% for row in run_query(
        'select table_catalog, table_schema, table_name from information_schema.tables '
        ~ "where table_type = 'BASE TABLE' and table_name like '%" ~ part ~ "%' and " ~ condition
    ) %}
        {% do relations.append(api.Relation.create(row[0], row[1], row[2])) %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}
