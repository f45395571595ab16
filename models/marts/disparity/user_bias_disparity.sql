{{ config(materialized='view') }}

select
    systems.experiment,
    systems.algorithm,
    users.user_id,
    categories.category,
    cells.input_ratio as input_preference_ratio,
    cells.output_ratio as output_preference_ratio,
    cells.bias_disparity
from {{ ref('bias_audit', 'int_audit__user_cells') }} as cells
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
    on cells.system_key = systems.system_key
inner join {{ ref('bias_audit', 'stg_audit__users') }} as users on cells.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
    on cells.category_key = categories.category_key
where systems.role = 'audited'
