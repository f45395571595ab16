select
    user_groups.experiment,
    user_groups.group_attribute,
    user_groups.user_group,
    count(*) as user_count,
    cast(sum(members.pair_count) as bigint) as interaction_count,
    bool_or(user_groups.is_cut) as is_of_lists
from {{ ref('bias_audit', 'int_audit__memberships') }} as members
{{ join_groups('members') }}
group by user_groups.experiment, user_groups.group_attribute, user_groups.user_group
