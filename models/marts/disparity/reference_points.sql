select
    experiments.experiment,
    variants.kind as reference,
    moves.user_count,
    moves.moved_share,
    slopes.slope as taste_slope
from {{ ref('bias_audit', 'int_audit__variants') }} as variants
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on variants.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__moves') }} as moves on variants.view_key = moves.view_key
left join {{ ref('bias_audit', 'int_audit__taste_slopes') }} as slopes on {{ same_group('moves', 'slopes') }}
where variants.parent_key is null and moves.group_attribute = 'all'
