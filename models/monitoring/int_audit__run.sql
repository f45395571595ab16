with

inputs as (
    select
        {% for name in input_columns() %}
            max(case when input_name = '{{ name }}' then row_count end) as {{ name }}_row_count,
            max(case when input_name = '{{ name }}' then fingerprint end)
                as {{ name }}_fingerprint{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('bias_audit', 'stg_audit__input_summary') }}
),

training as (
    select {{ count_if('was_trained') }} as trained_model_count
    from {{ ref('bias_audit', 'int_audit__fits') }}
)

select
    settings.run_id,
    settings.run_at,
    cast({{ history_format_version() }} as bigint) as format_version,
    settings.version,
    settings.seed,
    settings.is_synthetic,
    settings.settings_json,
    inputs.*,
    training.trained_model_count
from {{ ref('bias_audit', 'input_audit__settings') }} as settings
cross join inputs
cross join training
