with

chosen as (
    select
        items.experiment,
        items.group_attribute,
        items.user_group,
        weights.category,
        sum(items.user_count * weights.weight) as weighted_count
    from {{ ref('bias_audit', 'int_audit__group_items') }} as items
    inner join {{ ref('bias_audit', 'int_audit__item_weights') }} as weights
        on items.experiment = weights.experiment and items.item_key = weights.item_key
    group by items.experiment, items.group_attribute, items.user_group, weights.category
)

select
    cohorts.experiment,
    cohorts.group_attribute,
    cohorts.user_group,
    categories.category,
    cohorts.user_count,
    {{ ratio('coalesce(chosen.weighted_count, 0)', 'cohorts.interaction_count') }}
        as preference_ratio,
    categories.catalog_item_count,
    categories.catalog_share
from {{ ref('bias_audit', 'cohorts') }} as cohorts
inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
    on cohorts.experiment = categories.experiment
left join chosen
    on
        cohorts.experiment = chosen.experiment and cohorts.group_attribute = chosen.group_attribute
        and cohorts.user_group = chosen.user_group and categories.category = chosen.category
