-- Sums over the users who have one taste a / n for a category, in billionths. x is a user's b - e, and t
-- their a / n.
select
    counts.view_key,
    counts.segment_key,
    counts.category_key,
    {{ taste('counts') }} as taste,
    count(*) as user_count,
    sum(counts.b) as b,
    sum(counts.e) as e,
    sum(counts.bias_disparity) as disparity_sum,
    sum(counts.m) as m,
    sum(counts.m * counts.m) as mm,
    sum(counts.b - counts.e) as x,
    sum((counts.b - counts.e) * (counts.b - counts.e)) as xx,
    sum((counts.b - counts.e) * counts.m) as xm,
    sum(counts.m * counts.a / counts.n) as mt,
    sum(counts.m * (counts.a / counts.n) * (counts.a / counts.n)) as mtt,
    sum(counts.b * counts.a / counts.n) as bt,
    sum(counts.m * counts.a / counts.n * (1 - counts.a / counts.n) / greatest(members.effective_pair_count - 1, 1))
        as noise
from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on counts.view_key = algorithms.view_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on algorithms.experiment_key = members.experiment_key and counts.user_key = members.user_key
group by counts.view_key, counts.segment_key, counts.category_key, {{ taste('counts') }}
