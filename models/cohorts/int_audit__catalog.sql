select distinct
    experiment,
    item_key,
    category_count
from {{ ref('bias_audit', 'int_audit__item_weights') }}
