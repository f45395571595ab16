select distinct
    experiment,
    experiment_key,
    item_key,
    category_count
from {{ ref('bias_audit', 'int_audit__item_weights') }}
