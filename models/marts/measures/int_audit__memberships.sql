{{ config(materialized='view') }}

-- The members of each cut: everyone in the whole, and elsewhere those who were given such a list.
with

members as (select * from {{ ref('bias_audit', 'int_audit__members') }}),

served as (
    select distinct
        experiment_key,
        user_key,
        cut_key
    from {{ ref('bias_audit', 'int_audit__list_users') }}
    where cut_key != 0 and {{ is_published('view_key') }}
)

select
    *,
    0 as cut_key
from members

union all
select
    members.*,
    served.cut_key
from members
inner join served on {{ same(['experiment_key', 'user_key'], 'members', 'served') }}
