{{ config(materialized='view') }}

{% set pair = "users.user_id || ':' || items.item_id" %}

with

-- A hash of the ids does not depend on row order or engine, and holds still when data is added.
hashed as (
    select
        interactions.*,
        users.user_id,
        items.item_id,
        experiments.split_method,
        {{ md5_integer(pair) }} % experiments.folds as hashed_fold,
        {{ md5_integer(pair, start=9) }} % 5 = 0 as is_drawn_for_validation,
        interactions.occurred_at > cutoffs.last_training_at as is_late
    from {{ ref('bias_audit', 'int_audit__cohort_interactions') }} as interactions
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on interactions.experiment = experiments.experiment
    inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
        on interactions.user_key = users.user_key
    inner join {{ ref('bias_audit', 'stg_audit__items') }} as items
        on interactions.item_key = items.item_key
    left join {{ ref('bias_audit', 'int_audit__time_cutoffs') }} as cutoffs
        on interactions.experiment = cutoffs.experiment
),

folded as (
    select
        *,
        cast(case
            when split_method = 'kfold' then hashed_fold
            when split_method = 'holdout' and hashed_fold = 0 then 0
            when split_method = 'temporal' and is_late then 0
        end as integer) as fold
    from hashed
)

select
    experiment,
    user_key,
    item_key,
    user_id,
    item_id,
    rating,
    fold,
    -- Tuning is judged on a fifth of fold 0's training rows.
    is_drawn_for_validation and coalesce(fold != 0, true) as is_validation
from folded
