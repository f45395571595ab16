{{ config(materialized='view') }}

-- How each disparity varies over folds, which are the histories of one view.
with

folded as (
    select view_key from {{ ref('bias_audit', 'int_audit__views') }}
    where has_several_histories
),

totals as (
    select
        {{ group_of('list_users') }}, list_users.history_key,
        sum(list_users.n) as n,
        sum(list_users.m) as m
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join folded on list_users.view_key = folded.view_key
    {{ join_groups('list_users') }}
    group by {{ group_of('list_users') }}, list_users.history_key
),

sums as (
    select
        {{ group_of('counts') }}, counts.history_key, counts.category_key,
        sum(counts.a) as a,
        sum(counts.b) as b,
        sum(counts.e) as e
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    inner join folded on counts.view_key = folded.view_key
    {{ join_groups('counts') }}
    where counts.n is not null
    group by {{ group_of('counts') }}, counts.history_key, counts.category_key
)

select
    sums.view_key,
    sums.group_attribute,
    sums.user_group,
    sums.category_key,
    stddev_samp({{ ratio('sums.b * totals.n', 'sums.a * totals.m') }}) as bias_disparity_fold_sd,
    stddev_samp({{ ratio('sums.b', 'sums.e') }}) as excess_disparity_fold_sd
from sums
inner join totals on {{ same_group('sums', 'totals') }} and sums.history_key = totals.history_key
group by sums.view_key, sums.group_attribute, sums.user_group, sums.category_key
