-- Each algorithm's own view or, where that pools several seeds, the view of each seed.
select
    coalesce(seeds.view_key, algorithms.view_key) as view_key,
    algorithms.view_key as algorithm_view_key,
    algorithms.baseline_view_key,
    algorithms.experiment_key,
    algorithms.experiment,
    algorithms.algorithm,
    coalesce(seeds.seed, algorithms.seed) as seed
from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
left join {{ ref('bias_audit', 'int_audit__trained_views') }} as seeds
    on algorithms.view_key = seeds.parent_key and seeds.kind = 'replicate'
