{# Where an input lies, with its columns; or none if it is not given, or not built yet. #}
{% macro locate_input(name, settings) %}
    {% set entry, key = settings.inputs.get(name, {'columns': {}}), input_setting(name) %}
    {% set input = {'name': name, 'label': key, 'entry': entry} %}
    {% do runs_after('stg_audit__progress') %}
    {% if 'ref' in entry or 'source' in entry %}
        {% set given = host_input(entry) %}
        {% set relation = ephemeral_input_view(name) if given.is_cte else given %}
        {% do input.update(relation=relation.render()) if is_building() or (execute and load_relation(relation)) %}
    {% elif runs_python() %}
        {% set ledger = ref('bias_audit', 'stg_audit__files') %}
        {% if execute and load_relation(ledger) %}
            {% for row in run_query('select * from ' ~ ledger.render() ~ " where problem is null and input_name = '" ~ name ~ "'") %}
                {% do input.update(relation=step_table(name), label=row.label or key, entry=dict(entry, **fromjson(row.options))) %}
            {% endfor %}
        {% endif %}
    {% elif 'path' in entry and execute %}
        {% do input.update(relation=engine().parquet_files(entry.path, key, columns_of_every_file(entry))) %}
    {% endif %}
    {% if 'relation' not in input %}
        {{ return(none) }}
    {% endif %}
    {% set columns, place = describe_columns(input.relation), ['audit_file', 'audit_line'] %}
    {% for column in columns.values() %}
        {% do decode_bytes(column) %}
    {% endfor %}
    {% do add_labels_of_records(input.relation, columns) if name == 'served_lists' or entry.keep or entry.drop %}
    {% do input.update(
        columns=dict(columns.items() | rejectattr(0, 'in', place)),
        place_columns=place if place[0] in columns else [],
    ) %}
    {% do select_rows(input) %}
    {{ return(input) }}
{% endmacro %}
