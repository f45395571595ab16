with

served_users as (
    select
        user_id,
        {{ count_if("item_id in ('-1', '-1.0')") }} as minus_one_count
    from {{ ref('bias_audit', 'input_audit__served_lists') }}
    where user_id is not null
    group by user_id
)

select
    served_users.user_id,
    served_users.minus_one_count,
    users.user_key
from served_users
left join {{ ref('bias_audit', 'stg_audit__users') }} as users
    on served_users.user_id = users.user_id
