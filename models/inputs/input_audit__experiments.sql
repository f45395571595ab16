{% set settings = audit_settings() %}
{% set rows = [] %}
{% for name, experiment in settings.experiments.items() %}
    {% set compared = {
        'experiment': experiment,
        'seed': settings.seed,
        'algorithms': [settings.algorithms, settings.rerankers],
        'policy': dict(settings.policy, accepted=none, fail_on=none),
        'bands': settings.inputs.get('users', {}).get('bands'),
    } %}
    {# as_of moves on every backfill without changing what is measured. #}
    {% if experiment.window %}
        {% do compared.update(
            experiment=dict(experiment, window=dict(experiment.window, as_of=none))
        ) %}
    {% endif %}
    {% do rows.append(dict(
        dict(experiment, **(experiment.window or {})),
        experiment=name,
        has_all_categories=experiment.categories is none,
        overlap_rule=experiment.overlap,
        split_method=experiment.split.method,
        settings_fingerprint=local_md5(tojson(compared, sort_keys=true)),
        **experiment.split
    )) %}
{% endfor %}

{{ literal_rows(
    {
        'experiment': 'text',
        'has_all_categories': 'flag',
        'overlap_rule': 'text',
        'min_rating': 'number',
        'min_interactions': 'whole',
        'list_length': 'whole',
        'split_method': 'text',
        'folds': 'whole',
        'fold_count': 'whole',
        'test_share': 'number',
        'served_days': 'whole',
        'history_days': 'whole',
        'as_of': 'time',
        'settings_fingerprint': 'text',
    },
    rows
) }}
