select
    users.system_key,
    user_groups.group_attribute,
    user_groups.user_group,
    count(*) as user_count,
    avg(users.ndcg) as ndcg,
    sum(users.ndcg * users.ndcg) as ndcg_squares,
    avg(users.precision_at_k) as precision_at_k,
    avg(users.recall_at_k) as recall_at_k
from {{ ref('bias_audit', 'int_audit__user_accuracy') }} as users
inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
    on users.system_key = user_groups.system_key and users.segment_key = user_groups.segment_key
group by users.system_key, user_groups.group_attribute, user_groups.user_group
