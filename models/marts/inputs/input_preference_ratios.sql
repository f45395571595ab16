{% set group = ['experiment', 'group_attribute', 'user_group'] %}

with

chosen as (
    select
        items.{{ group | join(', items.') }},
        weights.category,
        coalesce(sum({{ amount_in_category('items') }} * weights.weight), 0) as amount,
        sum(sum(case when weights.is_first_row then items.amount else 0 end))
            over (partition by items.{{ group | join(', items.') }}) as total
    from {{ ref('bias_audit', 'int_audit__group_items') }} as items
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], 'items', 'weights') }}
    group by items.{{ group | join(', items.') }}, weights.category
)

select
    cohorts.experiment,
    cohorts.group_attribute,
    cohorts.user_group,
    categories.category,
    cohorts.user_count,
    case when chosen.category is null then 0 else {{ ratio('chosen.amount', 'chosen.total') }} end as preference_ratio,
    case when categories.is_by_user is not true then categories.category_item_count end as catalog_item_count,
    categories.catalog_share
from {{ ref('bias_audit', 'cohorts') }} as cohorts
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
    on cohorts.experiment = categories.experiment and categories.is_first_item
left join chosen on {{ same(group, 'cohorts', 'chosen') }} and categories.category = chosen.category
where cohorts.interaction_count > 0
