{{ config(materialized='view') }}

select
    systems.system_key,
    systems.experiment,
    systems.algorithm,
    systems.role,
    user_groups.segment_key,
    user_groups.group_attribute,
    user_groups.user_group
from {{ ref('bias_audit', 'int_audit__systems') }} as systems
inner join {{ ref('bias_audit', 'int_audit__groups') }} as user_groups
    on systems.experiment = user_groups.experiment
