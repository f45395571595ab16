{{ config(materialized='view') }}

-- The members of each cut: everyone in the whole, and elsewhere those who were given such a list.
with

members as (select * from {{ ref('bias_audit', 'int_audit__members') }}),

served as (
    select distinct
        experiment_key,
        user_key,
        {{ cut_offset('view_key') }} as key_offset
    from {{ ref('bias_audit', 'int_audit__list_users') }}
    where view_key != {{ whole_view('view_key') }} and {{ is_published('view_key') }}
)

select
    *,
    0 as key_offset
from members

union all
select
    members.*,
    served.key_offset
from members
inner join served on {{ same(['experiment_key', 'user_key'], 'members', 'served') }}
