select
    input_name,
    given_name as column_name,
    used_as
from {{ ref('bias_audit', 'stg_audit__uses') }}
