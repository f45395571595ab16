with

training as (
    select cast(coalesce(sum(trained_count), 0) as bigint) as trained_model_count
    from {{ ref('bias_audit', 'int_audit__systems') }}
),

inputs as (
    select
        {% for name in audit_constants().columns %}
            max(case when summary.input_name = '{{ name }}' then summary.row_count end)
                as {{ name }}_row_count,
            max(case when summary.input_name = '{{ name }}' then summary.fingerprint end)
                as {{ name }}_fingerprint,
        {% endfor %}
        max(training.trained_model_count) as trained_model_count
    from {{ ref('bias_audit', 'int_audit__input_summary') }} as summary
    cross join training
)

select
    settings.run_id,
    settings.run_at,
    cast({{ history_format_version() }} as bigint) as format_version,
    settings.version,
    settings.seed,
    settings.is_synthetic,
    settings.settings_json,
    inputs.*
from {{ ref('bias_audit', 'stg_audit__settings') }} as settings
cross join inputs
