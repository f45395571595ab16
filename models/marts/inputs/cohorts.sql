with

sizes as (select * from {{ ref('bias_audit', 'int_audit__cohort_sizes') }}),

chosen as (
    select
        experiment,
        group_attribute,
        user_group,
        count(*) as item_count
    from {{ ref('bias_audit', 'int_audit__group_items') }}
    group by experiment, group_attribute, user_group
),

catalog_sizes as (
    select distinct
        experiment,
        catalog_item_count
    from {{ ref('bias_audit', 'int_audit__catalog') }}
)

select
    sizes.experiment,
    sizes.group_attribute,
    sizes.user_group,
    sizes.user_count,
    sizes.interaction_count,
    coalesce(chosen.item_count, 0) as item_count,
    catalog_sizes.catalog_item_count,
    {{ ratio('sizes.interaction_count', 'sizes.user_count * catalog_sizes.catalog_item_count') }} as density,
    sizes.is_of_lists
from sizes
left join chosen on {{ same(['experiment', 'group_attribute', 'user_group'], 'sizes', 'chosen') }}
inner join catalog_sizes on sizes.experiment = catalog_sizes.experiment
