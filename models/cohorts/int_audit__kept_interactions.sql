{{ config(materialized='view') }}

-- The interactions that pass an experiment's rating and category filters.
select
    experiments.experiment_key,
    interactions.user_key,
    interactions.item_key,
    interactions.rating,
    interactions.occurred_at
from {{ ref('bias_audit', 'stg_audit__interactions') }} as interactions
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on interactions.history_key = experiments.history_key
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on experiments.experiment_key = items.experiment_key and interactions.item_key = items.item_key
where experiments.min_rating is null or interactions.rating >= experiments.min_rating
