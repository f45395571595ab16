{{ config(materialized='view') }}

-- How each disparity varies over folds.
with

totals as (
    select
        {{ group_key() }},
        list_users.fold,
        sum(list_users.chosen_total) as n,
        sum(list_users.shown_total) as m
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    {{ join_groups('list_users') }}
    where list_users.fold >= 0 and systems.role = 'audited'
    group by {{ group_key() }}, list_users.fold
),

sums as (
    select
        {{ group_key() }},
        counts.fold,
        counts.category_key,
        sum(counts.chosen) as a,
        sum(counts.shown) as b,
        sum(counts.expected) as e
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    {{ join_groups('counts') }}
    where counts.fold >= 0 and systems.role = 'audited'
    group by {{ group_key() }}, counts.fold, counts.category_key
)

select
    sums.system_key,
    sums.group_attribute,
    sums.user_group,
    sums.category_key,
    stddev_samp({{ ratio('sums.b * totals.n', 'sums.a * totals.m') }}) as bias_disparity_fold_sd,
    stddev_samp({{ ratio('sums.b', 'sums.e') }}) as excess_disparity_fold_sd
from sums
inner join totals on {{ same_group('sums', 'totals') }} and sums.fold = totals.fold
group by sums.system_key, sums.group_attribute, sums.user_group, sums.category_key
