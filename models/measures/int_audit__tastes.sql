-- Sums over the users who have one taste a / n for a category, in billionths. x is a user's b - e, and t
-- their a / n. Tastes are rounded, so that those that are equal on paper tie on every engine.
{% set taste = 'ceil(1e9 * counts.a / counts.n - 0.001 * sign(counts.a))' %}

select
    counts.system_key,
    counts.segment_key,
    counts.category_key,
    {{ taste }} as taste,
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
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on counts.system_key = systems.system_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on systems.experiment_key = members.experiment_key and counts.user_key = members.user_key
where systems.role in ('audited', 'seed')
group by counts.system_key, counts.segment_key, counts.category_key, {{ taste }}
