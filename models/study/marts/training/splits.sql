{{ config(materialized='view') }}

select
    experiment,
    user_id,
    item_id,
    fold
from {{ ref('bias_audit', 'int_audit__splits') }}
