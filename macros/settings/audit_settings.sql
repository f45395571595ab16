{# The vars, checked and completed with the preset and the defaults. Stops at any mistake. #}
{% macro audit_settings() %}
    {% set rules, given, errors = audit_rules(), {}, [] %}
    {% for name, rule in rules.items() if var(name, none) is not none %}
        {% do given.update({name: var(name)}) %}
        {% do check_value(var(name), rule, name, errors) %}
    {% endfor %}
    {% do check_var_names(rules, errors) %}

    {% set settings = {} if errors else complete_settings(given) %}
    {% if settings.is_enabled %}
        {% do check_combination(settings, errors) %}
    {% endif %}
    {% if errors %}
        {% do exceptions.raise_compiler_error(
            'bias-audit cannot use these settings:\n- ' ~ errors | join('\n- ')
        ) %}
    {% endif %}
    {{ return(settings) }}
{% endmacro %}


{% macro complete_settings(given) %}
    {% set defaults = audit_defaults() %}
    {% set is_standalone = given.get('audit_standalone', project_name == 'bias_audit') %}
    {% set preset = given.get('audit_preset', none if given.audit_inputs else 'demo') %}
    {% set chosen = dict(audit_presets().get(preset, {}) if is_standalone else {}, **given) %}
    {% set inputs = {} %}
    {% for name, entry in without_nulls(chosen.audit_inputs).items() %}
        {% do inputs.update({name: without_nulls(entry)}) %}
    {% endfor %}

    {% set experiments, attributes = {}, [] %}
    {% for name, entry in (chosen.audit_experiments or {'main': {}}).items() %}
        {% do experiments.update({name: complete_experiment(entry, defaults, attributes)}) %}
    {% endfor %}

    {% set has_default_algorithms =
        is_standalone and 'audit_algorithms' not in chosen and 'served_lists' not in inputs %}
    {% set algorithms, rerankers = {}, {} %}
    {% set entries = defaults.algorithms if has_default_algorithms else chosen.audit_algorithms %}
    {% for name, entry in (entries or {}).items() %}
        {% set own = without_nulls(entry) %}
        {% set type = own.pop('type', name) %}
        {% if type == 'rerank' %}
            {% set reranker = dict(defaults.reranker, **own) %}
            {% do reranker.update(attribute=as_list(reranker.attribute) | join('+')) %}
            {% do reranker.setdefault('strength', defaults.strength[reranker.method]) %}
            {% do rerankers.update({name: reranker}) %}
        {% else %}
            {% set also_try = without_nulls(own.pop('also_try', {})) %}
            {% do algorithms.update({name: {'type': type, 'settings': own, 'also_try': also_try}}) %}
        {% endif %}
    {% endfor %}

    {% set policy = dict(defaults.policy, **without_nulls(chosen.audit_policy)) %}
    {% set accepted = [] %}
    {% for entry in policy.accepted %}
        {% do accepted.append(dict(entry, expires=parse_time(entry.expires))) %}
    {% endfor %}

    {{ return({
        'is_enabled': is_standalone or inputs | length > 0,
        'is_standalone': is_standalone,
        'preset': preset,
        'demo': none if inputs else dict(defaults.demo, **without_nulls(chosen.audit_demo)),
        'seed': chosen.get('audit_seed', 0),
        'publishes_user_level': chosen.get('audit_publish_user_level', false),
        'inputs': inputs,
        'experiments': experiments,
        'attributes': attributes,
        'has_default_algorithms': has_default_algorithms,
        'algorithms': algorithms,
        'rerankers': rerankers,
        'policy': dict(policy, accepted=accepted),
    }) }}
{% endmacro %}


{# Also appends the attributes that the experiment's groups use to `attributes`. #}
{% macro complete_experiment(entry, defaults, attributes) %}
    {% set experiment = dict(defaults.experiment, **without_nulls(entry)) %}
    {% set split = dict(defaults.split, **without_nulls(experiment.split)) %}
    {% do split.update(fold_count={'kfold': split.folds, 'none': 0}.get(split.method, 1)) %}

    {% set groups = [] %}
    {% for group in experiment.groups if as_list(group) not in groups + [['all']] %}
        {% do groups.append(as_list(group)) %}
        {% do attributes.extend(as_list(group) | reject('in', attributes) | list) %}
    {% endfor %}

    {% if experiment.window is not none %}
        {% set window = dict(defaults.window, **without_nulls(experiment.window)) %}
        {% do experiment.update(window=dict(window, as_of=parse_time(window.as_of))) %}
    {% endif %}
    {{ return(dict(experiment, split=split, groups=groups)) }}
{% endmacro %}


{% macro without_nulls(mapping) %}
    {% set kept = {} %}
    {% for key, value in (mapping or {}).items() if value is not none %}
        {% do kept.update({key: value}) %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}


{% macro as_list(value) %}
    {{ return([value] if value is string else value) }}
{% endmacro %}


{# True where Python models run: they load files, train and draw the report. #}
{% macro runs_python(settings) %}
    {{ return(settings.is_standalone and target.type == 'duckdb') }}
{% endmacro %}


{# False while dbt only compiles or builds empty tables, when there is no data to judge. #}
{% macro is_building() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry'] and not flags.EMPTY) }}
{% endmacro %}
