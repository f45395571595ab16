select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    reading,
    user_count,
    excess_disparity,
    excess_ci_low,
    excess_ci_high,
    main_excess_disparity,
    setting,
    raises_caveat
from {{ ref('bias_audit', 'int_audit__read_cells') }}
