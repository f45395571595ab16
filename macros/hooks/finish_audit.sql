{# on-run-end: records the run, and publishes it, once its models are built and its policy has been tested. #}
{% macro finish_audit(results) %}
    {% set policy, outcomes, tested = 'test.bias_audit.audit_policy', {}, [] %}
    {% set is_trial = flags.EMPTY or invocation_args_dict.get('sample') %}
    {% for result in results if execute and result.node.package_name == 'bias_audit' and result.node.resource_type in ['model', 'test'] %}
        {% set id, status = result.node.unique_id, result.status | string %}
        {% set is_done = status in ['success', 'pass', 'warn'] or (id, status) == (policy, 'fail') %}
        {% do outcomes.update({id: 'failed' if not is_done else 'trial' if is_trial else 'done'}) %}
        {% do tested.append(id) if id == policy and status not in ['skipped', 'fail'] %}
    {% endfor %}
    {% if not outcomes %}
        {{ return('') }}
    {% endif %}

    {# History rests on the gate's models alone. What is published must be whole. #}
    {% set models = our_nodes('model') %}
    {% set needed = models | map(attribute='unique_id') | list if runs_python() else with_ancestors('gate') %}
    {% set latest, gate = note_progress(outcomes), 'model.bias_audit.gate' %}
    {% set unfinished = unfinished_nodes(needed, latest) %}
    {% if 'recorded' in latest %}
        {% if not latest.values() | selectattr('node', 'in', needed) | selectattr('step', '>', latest.recorded.step) | list %}
            {{ return('') }}
        {% endif %}
        {% set unfinished = ['stg_audit__progress'] %}
    {% endif %}

    {% if not unfinished and (policy not in graph.nodes or latest.get(policy, {}).step | default(0) >= latest[gate].step) %}
        {% if has_rows(built_relation('int_audit__run'), 'is_never_recorded') %}
            {% do log(
                'bias-audit: this run uses --defer or --state, and its target has no history of its own. So it is no baseline, '
                ~ 'and it is not recorded. To judge a pull request against what is live, give the experiment '
                ~ '`compare_to` and set `fail_on: regression`. To start a history here, build once without those flags.', info=true
            ) %}
        {% else %}
            {% do record_run(models) %}
        {% endif %}
        {% do note_progress({'recorded': 'done'}) %}
    {% elif tested and 'failed' not in outcomes.items() | rejectattr(0, '==', policy) | map('last')
        and not is_trial and not invocation_args_dict.get('defer')
        and unfinished | reject('==', 'audit_policy') | list and settings_of_the_run().policy.fail_on != 'none' %}
        {% do exceptions.raise_compiler_error(
            "bias-audit tested its policy on an unfinished run, which is not recorded and says nothing of today's data. It lacks "
            ~ unfinished[:3] | join(', ') ~ (' and %d more' % (unfinished | length - 3) if unfinished[3:])
            ~ '. Run `dbt build --select package:bias_audit`. With a task for each model, pass `--indirect-selection buildable`, '
            ~ 'so that audit_policy waits for the model gate.'
        ) %}
    {% else %}
        {% do log(
            'bias-audit: a run is recorded once its models are built in full and the test audit_policy has run. Until then, the '
            ~ 'last good audit and its history are unchanged.', info=true
        ) %}
    {% endif %}
{% endmacro %}


{# The command that tests a run may have other vars than those that built it. #}
{% macro settings_of_the_run() %}
    {% set table = built_relation('stg_audit__settings') %}
    {{ return(fromjson(run_query('select settings_json from ' ~ table)[0][0]) if table else audit_settings()) }}
{% endmacro %}


{% macro record_run(models) %}
    {% set settings = settings_of_the_run() %}
    {% set relations, published = {}, [] %}
    {% for model in models %}
        {% do relations.update({model.name: model.relation_name}) %}
        {% if is_public(model) and (settings.publishes_user_level or 'user_id' not in model.columns) %}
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

    {% for name, source in stored_tables().items() %}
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
