{# on-run-end: publishes and records the run, but only if the whole package has just succeeded. #}
{% macro finish_audit(results) %}
    {% set nodes = graph.nodes.values() | selectattr('package_name', '==', 'bias_audit')
        | selectattr('resource_type', 'in', ['model', 'seed', 'test']) | list if execute else [] %}
    {% set statuses, unfinished = {}, [] %}
    {% for result in results if nodes and result.node.package_name == 'bias_audit' %}
        {% do statuses.update({result.node.unique_id: result.status | string}) %}
    {% endfor %}
    {# On Spark, refresh builds the first models in a run of their own, and names them here. #}
    {% set built = fromjson(env_var('BIAS_AUDIT_INTERNAL_BUILT', '[]')) if execute else [] %}
    {% for node in nodes if statuses.get(node.unique_id) not in ['success', 'pass', 'warn']
        and node.unique_id not in built
        and not (node.name == 'audit_policy' and statuses.get(node.unique_id) == 'fail') %}
        {% do unfinished.append(node.name) %}
    {% endfor %}

    {% if statuses and (unfinished or not is_building() or invocation_args_dict.get('sample')) %}
        {% do log(
            'bias-audit: only a whole, successful `dbt build` is recorded, so the last good audit '
            ~ 'and its history are unchanged.', info=true
        ) %}
    {% elif statuses %}
        {% do record_run(nodes | selectattr('resource_type', '==', 'model') | list) %}
    {% endif %}
{% endmacro %}


{% macro record_run(models) %}
    {% set settings = audit_settings() %}
    {% set relations, published = {}, [] %}
    {% for model in models %}
        {% do relations.update({model.name: model.relation_name}) %}
        {% if model.access == 'public'
            and (settings.publishes_user_level or 'user_id' not in model.columns) %}
            {% do published.append(model.name) %}
        {% endif %}
    {% endfor %}
    {% set closing_lines = [] %}
    {% if runs_python() %}
        {% set outcome = {'relations': relations, 'published': published} %}
        {# This is how dbt-duckdb hands work to the plugin that profiles.yml names. #}
        {% do adapter.store_relation('plugin', none, [], '', '', outcome) %}
        {% if outcome.error %}
            {% do exceptions.raise_compiler_error(outcome.error) %}
        {% endif %}
        {% do closing_lines.extend(outcome.lines) %}
    {% endif %}

    {# The run's own row goes last: history counts only where it has one. #}
    {% for name, source in {
        'audit_check_history': 'int_audit__judged_checks',
        'audit_history': 'int_audit__judged_cells',
        'audit_runs': 'int_audit__run',
    }.items() %}
        {% set columns = stored_columns(name) | join(', ') %}
        {% call statement('append_' ~ name, auto_begin=true) %}
            insert into {{ relations[name] }} ({{ columns }}) select {{ columns }} from {{ relations[source] }}
            where run_id not in (select known.run_id from {{ relations.audit_runs }} as known)
        {% endcall %}
    {% endfor %}
    {% do adapter.commit() %}

    {% for row in run_query(
        'select input_name, experiment, problem_count, description from '
        ~ relations.input_problems ~ ' order by input_name, experiment, problem'
    ) %}
        {% do log(
            'input_problems: ' ~ (row.experiment or row.input_name) ~ ': '
            ~ row.problem_count ~ ' ' ~ row.description ~ '.', info=true
        ) %}
    {% endfor %}
    {% for line in closing_lines or ['bias-audit: the results are in ' ~ relations.findings ~ ' and the tables beside it.'] %}
        {% do log(line, info=true) %}
    {% endfor %}
    {% do adapter.store_relation('plugin', none, [], '', '', {'is_announced': true}) if runs_python() %}
{% endmacro %}
