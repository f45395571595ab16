with

sizes as (
    select
        user_groups.experiment,
        user_groups.group_attribute,
        user_groups.user_group,
        count(*) as user_count,
        cast(sum(members.pair_count) as bigint) as interaction_count,
        max(members.key_offset) > 0 as is_of_lists
    from {{ ref('bias_audit', 'int_audit__memberships') }} as members
    {{ join_groups('members', 'members.key_offset') }}
    group by user_groups.experiment, user_groups.group_attribute, user_groups.user_group
),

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
