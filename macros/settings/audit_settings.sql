{# The vars, checked and completed with the preset and the defaults. Stops at any mistake. #}
{% macro audit_settings() %}
    {% set schema, given, errors = audit_schema(), {}, [] %}
    {% for name in schema if var(name, none) is not none %}
        {% do given.update({name: var(name)}) %}
    {% endfor %}
    {% set is_standalone = given.get('audit_standalone', project_name == 'bias_audit') %}
    {% set preset = given.get('audit_preset', none if given.audit_inputs else 'demo') %}
    {% set base = audit_presets().get(preset | string, {}) if is_standalone else {} %}
    {% set chosen = read_mapping(dict(base, **given), {'properties': schema}, [], errors) %}
    {% do check_var_names(schema, is_standalone, errors) %}

    {% set settings = {} if errors else arrange_settings(chosen, is_standalone, preset) %}
    {% do check_combination(settings, errors) if settings.is_enabled %}
    {% if errors %}
        {% do exceptions.raise_compiler_error('bias-audit cannot use these settings:\n- ' ~ errors | join('\n- ')) %}
    {% endif %}
    {{ return(settings) }}
{% endmacro %}


{# The checked vars, in the shape that the models and the Python steps read. #}
{% macro arrange_settings(chosen, is_standalone, preset) %}
    {% set constants, inputs = audit_constants(), chosen.audit_inputs %}
    {% set experiments = chosen.audit_experiments
        or read_value({'main': {}}, audit_schema().audit_experiments, [], []) %}
    {% set attributes, taxonomies = [], [] %}
    {% set seeds = [chosen.audit_seed] if chosen.audit_seed is number else chosen.audit_seed %}
    {% set stated_bands = {
        'users': dict(inputs.get('users', {}).get('bands') or inputs.get('movielens', {}).get('bands') or {}),
        'items': inputs.get('items', {}).get('bands', {}),
    } %}
    {% for experiment in experiments.values() %}
        {% set groups, split = [], experiment.split %}
        {% for group in experiment.groups if as_list(group) not in groups + [['all']] %}
            {% do groups.append(as_list(group)) %}
            {% for name in as_list(group) %}
                {% do attributes.extend(([name] + parts_of(name)) | unique(case_sensitive=true) | reject('in', attributes) | list) %}
            {% endfor %}
        {% endfor %}
        {% do experiment.update(groups=groups, **yardstick_and_categories(experiment)) %}
        {% do attributes.extend(audience_attributes(experiment) | reject('in', attributes) | list) %}
        {% do taxonomies.append(experiment.taxonomy) if experiment.taxonomy not in taxonomies + [none] %}
        {% do split.update(fold_count={'kfold': split.folds, 'none': 0}.get(split.method, 1)) %}
    {% endfor %}

    {% set bands = bands_of(attributes, stated_bands.users, inputs.users) %}
    {# The call has one argument for all bands, and gives them to users. #}
    {% set item_bands = bands_of(taxonomies, dict(stated_bands.users, **stated_bands['items']), inputs.get('items')) %}
    {# An entry for users that names no data only gives bands: for MovieLens, the lists or the items. #}
    {% if stated_bands.users and inputs | length > 1 and not inputs.get('users', {}) | reject('in', ['bands', 'columns']) | list %}
        {% do inputs.pop('users', none) %}
    {% endif %}

    {% set has_default_algorithms = is_standalone and 'audit_algorithms' not in chosen and 'served_lists' not in inputs %}
    {% set entries = constants.default_algorithms if has_default_algorithms else chosen.get('audit_algorithms', {}) %}
    {% set algorithms, rerankers = {}, {} %}
    {% for name, entry in entries.items() %}
        {% set own = dict(entry.items() | rejectattr(1, 'none')) %}
        {% set type, also_try = own.pop('type', name), own.pop('also_try', {}) %}
        {% if type == 'rerank' %}
            {% do own.setdefault('strength', constants.default_strengths[own.method]) if own.method != 'auto' %}
            {% do rerankers.update({name: dict(own, attribute=as_list(own.attribute) | join('+'), candidates=own.get('candidates'))}) %}
        {% else %}
            {% do algorithms.update({name: {'type': type, 'settings': own, 'also_try': dict(also_try.items() | rejectattr(1, 'none'))}}) %}
        {% endif %}
    {% endfor %}

    {% set has_plug_ins = ':' in algorithms.values() | map(attribute='type') | join %}
    {% set split_methods = experiments.values() | map(attribute='split.method') | list %}
    {% set is_temporal = 'temporal' in split_methods %}
    {% set needs = {
        'rating': algorithms or experiments.values() | selectattr('min_rating', 'defined') | list,
        'occurred_at': has_plug_ins or is_temporal,
        'last_occurred_at': (algorithms and is_temporal) or 'last' in split_methods,
        'test_count': 'given' in split_methods,
        'weight': 'weight' in experiments.values() | map(attribute='history_weight'),
    } %}

    {% set matches_titles = inputs.get('served_lists', {}).get('match') == 'title' %}
    {% set item_filters = experiments.values() | selectattr('categories') | list
        + experiments.values() | selectattr('exclude_categories') | list
        + experiments.values() | selectattr('overlap', '==', 'exclude') | list %}
    {% set has_popularity = experiments.values() | selectattr('is_by_popularity') | list | length > 0 %}
    {# A sample is drawn before repeats are merged, unless some experiment needs every user's pairs. #}
    {% set needs_all_pairs = experiments.values() | rejectattr('sample') | list
        or experiments.values() | selectattr('min_rating', 'defined') | list
        or experiments.values() | selectattr('min_interactions', '>', 1) | list
        or has_popularity %}

    {{ return({
        'is_enabled': is_standalone or inputs | length > 0,
        'is_standalone': is_standalone,
        'preset': preset,
        'demo': none if inputs else chosen.audit_demo,
        'seed': seeds[0],
        'seeds': seeds,
        'bands': bands,
        'item_bands': item_bands,
        'stated_bands': stated_bands,
        'matches_titles': matches_titles,
        'split_methods': split_methods,
        'publishes_user_level': chosen.audit_publish_user_level,
        'inputs': inputs,
        'experiments': experiments,
        'attributes': attributes,
        'taxonomies': taxonomies,
        'has_comparisons': experiments.values() | selectattr('compare_to') | list | length > 0,
        'has_popularity': has_popularity,
        'has_own': experiments.values() | selectattr('own_column') | list | length > 0,
        'has_fixed_shares': experiments.values() | rejectattr('yardstick', '==', 'history') | list | length > 0,
        'needs_history': {
            'popularity': has_popularity,
            'an experiment against the history': 'history' in experiments.values() | map(attribute='yardstick'),
            'training': algorithms or 'served_lists' not in inputs,
            'the calibrated re-ranker': 'calibrated' in rerankers.values() | map(attribute='method'),
        }.items() | selectattr(1) | map('first') | first | default(none),
        'leaves_out_items': item_filters | length > 0,
        'cuts_histories': (experiments.values() | selectattr('window') | list
            + experiments.values() | selectattr('history_after') | list) | length > 0,
        'leaves_later_events': (experiments.values() | selectattr('window') | list
            + experiments.values() | selectattr('history', '==', 'before_lists') | list) | length > 0,
        'has_windows_only': not experiments.values() | rejectattr('window') | list,
        'has_samples': experiments.values() | selectattr('sample') | list | length > 0,
        'draws_first': not needs_all_pairs,
        'columns': columns_to_read(needs, attributes, taxonomies, bands, item_bands, matches_titles),
        'has_default_algorithms': has_default_algorithms,
        'has_plug_ins': has_plug_ins,
        'pair_columns': needs.items() | selectattr(1) | map('first') | list,
        'algorithms': algorithms,
        'rerankers': rerankers,
        'policy': chosen.audit_policy,
    }) }}
{% endmacro %}


{# The edges of each of these columns that has any. A key may be the user's own name for it, in any spelling. #}
{% macro bands_of(names, stated, entry) %}
    {% set bands = {} %}
    {% for name in names %}
        {% for key, edges in stated.items()
            if fold_name(key) in [fold_name(name), fold_name(entry.columns.get(name, name) if entry else name)] %}
            {% do bands.update({name: edges}) %}
        {% endfor %}
    {% endfor %}
    {{ return(bands) }}
{% endmacro %}


{# What to read from each input. Attributes and taxonomies go by position, so that no name of the
   user's becomes an identifier of ours. #}
{% macro columns_to_read(needs, attributes, taxonomies, bands, item_bands, matches_titles) %}
    {% set constants, inputs = audit_constants(), {} %}
    {% set on_request = {'weight': needs.weight, 'is_test': needs.test_count} %}
    {% for input_name, kinds in constants.columns.items() %}
        {% set columns, usual_names = {}, constants.usual_names.get(input_name, {}) %}
        {% for name, kind in kinds.items() if on_request.get(name, true) %}
            {% set labels = taxonomies if name == 'category' else [name] %}
            {% for label in labels %}
                {% do columns.update({'category_' ~ loop.index if name == 'category' else name: {
                    'name': label, 'kind': 'number' if name == 'category' and label in item_bands else kind,
                    'usual_names': usual_names.get(name, []),
                    'is_required': kind in ['id', 'label'] or name in on_request or (name == 'title' and matches_titles),
                }}) %}
            {% endfor %}
        {% endfor %}
        {% for name in attributes if input_name == 'users' %}
            {% do columns.update({'attribute_' ~ loop.index: {
                'name': name, 'kind': 'number' if name in bands else 'label', 'usual_names': [],
                'is_required': name != 'activity',
            }}) %}
        {% endfor %}
        {% do inputs.update({input_name: columns}) %}
    {% endfor %}
    {% if matches_titles %}
        {% set listed = inputs.served_lists.item_id %}
        {% do listed.update(better_names=['title', 'titles'], usual_names=listed.usual_names + ['response', 'answer']) %}
    {% endif %}
    {{ return(inputs) }}
{% endmacro %}


{% macro as_list(value) %}
    {{ return([value] if value is string or value is number else value) }}
{% endmacro %}


{# True where Python models run: they load files and train. #}
{% macro runs_python() %}
    {{ return(var('audit_standalone', project_name == 'bias_audit') is true and engine().runs_python) }}
{% endmacro %}


{# False while dbt only compiles or builds empty tables, when there is no data to judge. #}
{% macro is_building() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry'] and not flags.EMPTY) }}
{% endmacro %}
