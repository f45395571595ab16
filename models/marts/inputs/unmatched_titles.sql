select
    algorithms.experiment,
    algorithms.algorithm,
    lost.group_attribute,
    lost.user_group,
    lost.slot_count,
    lost.invented_count,
    lost.ambiguous_count,
    lost.unmatched_share
from {{ ref('bias_audit', 'int_audit__lost_slots') }} as lost
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on lost.view_key = algorithms.view_key
