{{ config(materialized='view') }}

with

user_groups as (
    select * from {{ ref('bias_audit', 'int_audit__system_groups') }}
    where role = 'audited'
),

totals as (
    select
        list_users.system_key,
        list_users.fold,
        user_groups.group_attribute,
        user_groups.user_group,
        sum(list_users.input_total) as n,
        sum(list_users.slot_total) as m
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join user_groups
        on
            list_users.system_key = user_groups.system_key
            and list_users.segment_key = user_groups.segment_key
    where list_users.fold is not null
    group by list_users.system_key, list_users.fold, user_groups.group_attribute, user_groups.user_group
),

sums as (
    select
        cells.system_key,
        cells.fold,
        user_groups.group_attribute,
        user_groups.user_group,
        cells.category_key,
        sum(cells.input_count) as a,
        sum(cells.output_count) as b,
        sum(cells.expected_count) as e
    from {{ ref('bias_audit', 'int_audit__fold_cells') }} as cells
    inner join user_groups
        on cells.system_key = user_groups.system_key and cells.segment_key = user_groups.segment_key
    where cells.fold is not null
    group by cells.system_key, cells.fold, user_groups.group_attribute, user_groups.user_group, cells.category_key
)

select
    sums.system_key,
    sums.group_attribute,
    sums.user_group,
    categories.category,
    stddev_samp({{ ratio('sums.b * totals.n', 'sums.a * totals.m') }}) as bias_disparity_fold_sd,
    stddev_samp({{ ratio('sums.b', 'sums.e') }}) as excess_disparity_fold_sd
from sums
inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
    on sums.category_key = categories.category_key
inner join totals
    on
        sums.system_key = totals.system_key and sums.fold = totals.fold
        and sums.group_attribute = totals.group_attribute and sums.user_group = totals.user_group
group by sums.system_key, sums.group_attribute, sums.user_group, categories.category
