{{ config(materialized='view') }}

-- How popular the listed items would be, in total, if each were as popular as the user's average item.
with

popularity as (
    select experiment, item_key, user_count
    from {{ ref('bias_audit', 'int_audit__group_items') }}
    where group_attribute = 'all'
),

by_user as (
    select
        interactions.experiment,
        interactions.user_key,
        avg({{ as_float('popularity.user_count') }}) as mean_popularity
    from {{ ref('bias_audit', 'int_audit__kept_interactions') }} as interactions
    inner join popularity
        on interactions.experiment = popularity.experiment and interactions.item_key = popularity.item_key
    group by interactions.experiment, interactions.user_key
)

select
    list_users.system_key,
    list_users.segment_key,
    sum(list_users.slot_total * by_user.mean_popularity) as popularity_sum
from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
inner join by_user
    on list_users.experiment = by_user.experiment and list_users.user_key = by_user.user_key
group by list_users.system_key, list_users.segment_key
