-- The one count per user and category that every input ratio derives from.
select
    interactions.experiment,
    interactions.user_key,
    interactions.segment_key,
    weights.category,
    count(*) as pair_count,
    sum(weights.weight) as weighted_count,
    -- Calibration always splits an item evenly over its categories.
    sum({{ ratio(1, 'weights.category_count') }}) as split_count
from {{ ref('bias_audit', 'int_audit__cohort_interactions') }} as interactions
inner join {{ ref('bias_audit', 'int_audit__item_weights') }} as weights
    on interactions.experiment = weights.experiment and interactions.item_key = weights.item_key
group by interactions.experiment, interactions.user_key, interactions.segment_key, weights.category
