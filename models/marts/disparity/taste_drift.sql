select
    experiments.experiment,
    drift.category,
    drift.user_count,
    drift.category_user_count,
    drift.expected_preference_ratio as earlier_share,
    drift.output_preference_ratio as latest_share,
    drift.excess_disparity as drift,
    drift.excess_ci_low as ci_low,
    drift.excess_ci_high as ci_high
from {{ ref('bias_audit', 'int_audit__drift') }} as drift
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on drift.experiment_key = experiments.experiment_key
