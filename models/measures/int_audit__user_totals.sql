{{ config(materialized='view') }}

select
    system_key,
    user_key,
    segment_key,
    {{ as_float('sum(input_total)') }} as input_total,
    {{ as_float('sum(slot_total)') }} as slot_total,
    {{ as_float('sum(list_count)') }} as list_count
from {{ ref('bias_audit', 'int_audit__list_users') }}
group by system_key, user_key, segment_key
