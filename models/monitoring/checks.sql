select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    check_name,
    verdict,
    status,
    distance,
    distance_low,
    distance_high,
    allowed,
    is_worse_than_baseline,
    is_baseline,
    is_accepted,
    accepted_reason,
    accepted_until,
    gate_reason,
    accepted_excess
from {{ ref('bias_audit', 'int_audit__check_history') }}
where status is not null
