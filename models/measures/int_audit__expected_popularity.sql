{{ config(materialized='view') }}

-- How popular the listed items would be, in total, if each were as popular as the user's average item.
with

popularity as (
    select
        experiments.experiment_key,
        items.item_key,
        items.user_count
    from {{ ref('bias_audit', 'int_audit__group_items') }} as items
    inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
        on items.experiment = experiments.experiment
    where items.group_attribute = 'all'
),

by_user as (
    select
        interactions.experiment_key,
        interactions.user_key,
        avg({{ as_float('popularity.user_count') }}) as mean_popularity
    from {{ ref('bias_audit', 'int_audit__kept_interactions') }} as interactions
    inner join popularity
        on interactions.experiment_key = popularity.experiment_key and interactions.item_key = popularity.item_key
    group by interactions.experiment_key, interactions.user_key
)

select
    list_users.system_key,
    list_users.segment_key,
    sum(list_users.slot_total * by_user.mean_popularity) as popularity_sum
from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
inner join by_user
    on list_users.experiment_key = by_user.experiment_key and list_users.user_key = by_user.user_key
group by list_users.system_key, list_users.segment_key
