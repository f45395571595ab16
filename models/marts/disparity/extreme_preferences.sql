select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    band as extreme,
    user_count,
    output_preference_ratio,
    sample_share
from {{ ref('bias_audit', 'disparity_by_taste') }}
where band in ('never', 'only')
