{{ config(materialized='view') }}

select
    user_groups.experiment,
    users.user_id,
    user_groups.group_attribute,
    user_groups.user_group
from {{ ref('bias_audit', 'int_audit__memberships') }} as members
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on members.user_key = users.user_key
{{ join_groups('members') }}
