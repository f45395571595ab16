select
    algorithms.experiment,
    algorithms.algorithm,
    means.group_attribute,
    means.user_group,
    means.user_count,
    means.score as miscalibration,
    means.score - means.margin as ci_low,
    means.score + means.margin as ci_high
from {{ ref('bias_audit', 'int_audit__score_estimates') }} as means
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on means.view_key = algorithms.view_key
where means.basis = 'own' and means.measure = 'miscalibration'
