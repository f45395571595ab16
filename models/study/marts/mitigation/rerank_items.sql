select
    weights.experiment,
    items.item_id,
    weights.category,
    {{ as_float('weights.weight') }} as weight
from {{ ref('bias_audit', 'int_audit__catalog') }} as weights
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on weights.item_key = items.item_key
where {{ 'true' if audit_settings().rerankers else 'false' }}
