{{ config(materialized='view') }}

-- The interactions that pass an experiment's rating and category filters.
-- depends_on: {{ ref('bias_audit', 'int_audit__catalog') }}
{% set experiments_that_drop_items = [] %}
{% for name, experiment in audit_settings().experiments.items()
    if experiment.categories is not none or experiment.exclude_categories or experiment.overlap == 'exclude' %}
    {% do experiments_that_drop_items.append(name) %}
{% endfor %}

select
    experiments.experiment_key,
    interactions.user_key,
    interactions.item_key,
    interactions.rating,
    interactions.occurred_at
from {{ ref('bias_audit', 'stg_audit__interactions') }} as interactions
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on interactions.history_key = experiments.history_key
-- Every large query reads this view, so the join is left out where it would keep every row.
{% if experiments_that_drop_items %}
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
        on experiments.experiment_key = items.experiment_key and interactions.item_key = items.item_key
{% endif %}
where experiments.min_rating is null or interactions.rating >= experiments.min_rating
