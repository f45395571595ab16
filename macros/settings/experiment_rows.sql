{# The experiments' settings as rows, which keeps the models that join them free of Jinja. #}
{% macro experiment_rows(settings) %}
    {%- for name, experiment in settings.experiments.items() %}
    {%- set sample = experiment.get('sample', {}) %}
    {{ 'union all' if not loop.first }}
    select *, {{ place_weights(experiment) }} as place_weights
    from ({{ literal_rows(
        {
            'experiment': 'text', 'yardstick': 'text', 'own_column': 'text',
            'category_by': 'text', 'has_all_categories': 'flag', 'overlap_rule': 'text',
            'min_rating': 'number', 'min_interactions': 'whole', 'list_length': 'whole',
            'history': 'text', 'history_weight': 'text', 'user_weight': 'text', 'compare_to': 'text',
            'history_after': 'time', 'has_flat_slots': 'flag', 'search_groups': 'flag',
            'split_method': 'text', 'folds': 'whole', 'fold_count': 'whole', 'test_share': 'number',
            'served_days': 'whole', 'history_days': 'whole', 'as_of': 'time', 'settings_fingerprint': 'text',
            'sample_users': 'whole', 'sample_draw': 'whole', 'sample_attribute': 'text', 'sample_design': 'text',
        },
        [dict(
            dict(experiment, **experiment.get('window', {})),
            experiment=name,
            category_by='popularity' if experiment.is_by_popularity else experiment.taxonomy,
            min_interactions=0 if needs_no_history(experiment) else experiment.min_interactions,
            has_all_categories='categories' not in experiment,
            has_flat_slots=experiment.position_weight == 'flat',
            overlap_rule=experiment.overlap,
            split_method=experiment.split.method,
            settings_fingerprint=settings_fingerprint(settings, experiment),
            sample_users=sample.get('users'),
            sample_draw=sample.get('draw'),
            sample_attribute=sample.get('shares', {}) | first | default(none),
            sample_design=local_md5(tojson(
                dict(experiment, feedback=none, sample=[sample.users, sample.shares | list]), sort_keys=true
            )) if sample else none,
            **experiment.split
        )]
    ) }}) as stated
    {%- endfor %}
{% endmacro %}


{# Against fixed shares, anyone with a list counts, unless min_interactions is raised. #}
{% macro needs_no_history(experiment) %}
    {{ return(experiment.yardstick != 'history' and experiment.min_interactions == 1) }}
{% endmacro %}


{# An array of what the slot at each place counts. Past its end, a slot counts 1. #}
{% macro place_weights(experiment) %}
    {% set rule, weights = experiment.position_weight, [] %}
    {% for place in range(1, 2 if rule == 'flat' else experiment.list_length + 1) %}
        {% do weights.append(
            as_float(1) if rule == 'flat'
            else log_weight(place) if rule == 'log'
            else as_float("'%r'" % (rule.geometric ** (place - 1) if rule is mapping else rule[place - 1]))
        ) %}
    {% endfor %}
    {{ return(array_of(weights)) }}
{% endmacro %}


{# The categories that experiments name or exclude, one row for each. #}
{% macro named_categories(settings) %}
    {%- set rows = [] -%}
    {%- for name, experiment in settings.experiments.items() -%}
        {%- for category in experiment.get('categories', []) + experiment.exclude_categories -%}
            {%- do rows.append({
                'experiment': name, 'category': without_zero_decimals(category | trim), 'is_excluded': category in experiment.exclude_categories,
            }) -%}
        {%- endfor -%}
    {%- endfor -%}
    select experiment, folded_category, min(category) as category, bool_or(is_excluded) as is_excluded
    from (
        select *, lower({{ plain_label('category') }}) as folded_category
        from ({{ literal_rows({'experiment': 'text', 'category': 'text', 'is_excluded': 'flag'}, rows) }}) as stated
    ) as folded
    group by experiment, folded_category
{%- endmacro %}
