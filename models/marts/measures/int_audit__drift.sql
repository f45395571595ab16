-- Each category's excess in people's own latest choices, where enough users met it.
select cells.*
from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as cells
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where
    cells.kind = 'own_choices' and cells.group_attribute = 'all'
    and cells.category_user_count >= settings.min_group_size
