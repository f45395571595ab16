{{ config(materialized='view') }}

-- The choices that an algorithm's lists are set against. An experiment's whole history has the experiment's key.
select
    experiment_key,
    experiment_key as history_key,
    user_key,
    item_key,
    amount
from {{ ref('bias_audit', 'int_audit__choices') }}

-- No rows, unless something is held out.
union all
select * from {{ ref('bias_audit', 'int_audit__training_pairs') }}
