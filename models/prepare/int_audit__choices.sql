{{ config(materialized='view') }}

-- The pairs that pass an experiment's filters, and how much each counts.
-- depends_on: {{ ref('bias_audit', 'int_audit__catalog') }}
{% set settings = audit_settings() %}
{% set experiments, columns = settings.experiments.values(), settings.pair_columns %}

select
    experiments.experiment_key,
    pairs.user_key,
    pairs.item_key,
    {{ 'pairs.rating' if 'rating' in columns else as_float('null') }} as rating,
    {{ 'pairs.occurred_at' if 'occurred_at' in columns else 'cast(null as timestamp)' }} as occurred_at,
    {% for name in ['last_occurred_at', 'test_count'] if name in columns %}
        pairs.{{ name }},
    {% endfor %}
    {% if experiments | rejectattr('history_weight', '==', 'pairs') | list %}
        {{ pair_amount('experiments', 'pairs.event_count', 'pairs.weight' if 'weight' in columns else 'null') }}
            as amount
    {% else %}
        {{ as_float(1) }} as amount
    {% endif %}
from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
{{ join_experiments_that_keep(settings) }}
