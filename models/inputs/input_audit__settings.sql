{% set settings = audit_settings() %}
{% set served = settings.inputs.get('served_lists', {}) %}

{{ literal_rows(
    {
        'settings_json': 'text',
        'input_columns_json': 'text',
        'run_id': 'text',
        'run_at': 'time',
        'version': 'text',
        'seed': 'whole',
        'preset': 'text',
        'is_synthetic': 'flag',
        'tolerance': 'number',
        'min_share_change': 'number',
        'min_group_size': 'whole',
        'max_shrink': 'number',
        'fail_on': 'text',
        'min_match_share': 'number',
    },
    [dict(
        settings.policy,
        settings_json=tojson(settings),
        input_columns_json=tojson(input_columns()),
        run_id=invocation_id,
        run_at=run_started_at.strftime('%Y-%m-%d %H:%M:%S.%f'),
        version=audit_version(),
        seed=settings.seed,
        preset=settings.preset,
        is_synthetic=settings.demo is not none,
        min_match_share=served.get('min_match_share', audit_defaults().min_match_share),
    )]
) }}
