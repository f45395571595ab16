{# A run may span several dbt commands: `run` and then `test`, a task for each model, or a retry. Each is one step. #}

{% macro progress_rows(rows) -%}
    {{ literal_rows({'step': 'whole', 'node': 'text', 'outcome': 'text', 'settings_hash': 'text'}, rows) }}
{%- endmacro %}


{# Notes each node's outcome as a new step, and returns the latest row of every node of this run. #}
{% macro note_progress(outcomes) %}
    {% set table = built_relation('stg_audit__progress') %}
    {% set rows = run_query('select * from ' ~ table ~ ' order by step') if table else [] %}
    {% set step = (rows[-1].step | int) + 1 if rows | length else 1 %}
    {% set settings_hash, latest, added = local_md5(tojson(audit_settings())), {}, [] %}
    {% for node, outcome in outcomes.items() %}
        {% do added.append({'step': step, 'node': node, 'outcome': outcome, 'settings_hash': settings_hash}) %}
    {% endfor %}
    {% if table %}
        {% call statement('note_progress', auto_begin=true) %}insert into {{ table }} {{ progress_rows(added) }}{% endcall %}
        {% do adapter.commit() %}
    {% endif %}
    {% for row in rows | list + added %}
        {% do latest.update({row.node: row}) %}
    {% endfor %}
    {{ return(latest) }}
{% endmacro %}


{# The names of what the run still lacks: whatever failed, and each needed model that is unbuilt, older than a parent,
   or from other settings. #}
{% macro unfinished_nodes(needed, latest) %}
    {% set names, start = [], latest.get('model.bias_audit.stg_audit__progress', {}) %}
    {% for id in needed %}
        {% set row, node = latest.get(id), graph.nodes[id] %}
        {% do names.append(node.name) if not row or row.outcome != 'done' or row.settings_hash != start.settings_hash %}
        {% for parent in node.depends_on.nodes if row and parent in latest and latest[parent].step > row.step %}
            {% do names.append(node.name) %}
        {% endfor %}
    {% endfor %}
    {% for id, row in latest.items() if row.outcome == 'failed' and id in graph.nodes %}
        {% do names.append(graph.nodes[id].name) %}
    {% endfor %}
    {{ return(names | unique | list) }}
{% endmacro %}


{# This model, and those of ours that it rests on. #}
{% macro with_ancestors(name) %}
    {% set found = ['model.bias_audit.' ~ name] %}
    {% for id in found %}
        {% for parent in graph.nodes[id].depends_on.nodes if parent.startswith('model.bias_audit.') and parent not in found %}
            {% do found.append(parent) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
