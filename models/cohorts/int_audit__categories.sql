with

catalog_sizes as (
    select
        experiment,
        count(*) as item_count
    from {{ ref('bias_audit', 'int_audit__catalog') }}
    group by experiment
),

weights as (
    select
        experiment,
        category,
        category_key,
        item_key,
        weight
    from {{ ref('bias_audit', 'int_audit__item_weights') }}
)

select
    weights.experiment,
    weights.category,
    weights.category_key,
    count(*) as catalog_item_count,
    {{ ratio('sum(weights.weight)', 'catalog_sizes.item_count') }} as catalog_share
from weights
inner join catalog_sizes on weights.experiment = catalog_sizes.experiment
group by weights.experiment, weights.category, weights.category_key, catalog_sizes.item_count
