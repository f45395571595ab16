select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    user_count,
    output_preference_ratio as preference_ratio
from {{ ref('bias_audit', 'bias_disparity') }}
