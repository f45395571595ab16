-- The one count per user and category that every disparity derives from.
-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
select
    weights.experiment_key,
    interactions.user_key,
    weights.category_key,
    count(*) as pair_count,
    sum(weights.weight) as weighted_count,
    -- Calibration always splits an item evenly over its categories.
    sum({{ ratio(1, 'weights.category_count') }}) as split_count
from {{ ref('bias_audit', 'int_audit__kept_interactions') }} as interactions
inner join {{ ref('bias_audit', 'int_audit__item_weights') }} as weights
    on interactions.experiment_key = weights.experiment_key and interactions.item_key = weights.item_key
group by weights.experiment_key, interactions.user_key, weights.category_key
