select
    systems.experiment,
    systems.algorithm,
    measured.group_attribute,
    measured.user_group,
    measured.user_count,
    measured.miscalibration
from {{ ref('bias_audit', 'int_audit__group_calibration') }} as measured
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
    on measured.system_key = systems.system_key
where systems.role = 'audited'
