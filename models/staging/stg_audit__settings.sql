-- The settings in one row. The Python steps read them from here, since they cannot see vars.
{% set settings = audit_settings() %}
{% do runs_after('stg_audit__progress') %}

{{ literal_rows(
    {
        'settings_json': 'text',
        'run_id': 'text',
        'run_at': 'time',
        'version': 'text',
        'seed': 'whole',
        'preset': 'text',
        'is_synthetic': 'flag',
        'tolerance': 'number',
        'allow_drift': 'flag',
        'min_share_change': 'number',
        'min_group_size': 'whole',
        'max_shrink': 'number',
        'fail_on': 'text',
        'require_evidence': 'flag',
        'max_age_days': 'number',
        'confirm_runs': 'whole',
        'first_run': 'text',
        'min_match_share': 'number',
    },
    [dict(
        settings.policy,
        settings_json=tojson(settings),
        run_id=invocation_id,
        run_at=run_started_at.strftime('%Y-%m-%d %H:%M:%S.%f'),
        version=audit_constants().version,
        seed=settings.seed,
        preset=settings.preset,
        is_synthetic=settings.demo is not none,
        min_match_share=settings.inputs.get('served_lists', {}).get('min_match_share'),
    )]
) }}
