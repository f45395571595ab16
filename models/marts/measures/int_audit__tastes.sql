-- Sums over the sampled users who have one taste a / n for a category, in billionths. x is a user's b - e, and t
-- their a / n. `noise` is the variance that t has from the history's length, and lone users have no measure of it.
select
    counts.view_key,
    counts.cut_key,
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
    sum(case
        when {{ shows_its_noise('users') }} then counts.m * counts.taste_variance / (users.effective_n - 1) else 0
    end) as noise,
    sum(case when {{ shows_its_noise('users') }} then 0 else counts.m * counts.a / counts.n end) as lone_mt
from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
{{ join_sampled('counts') }}
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on counts.view_key = algorithms.view_key
inner join {{ ref('bias_audit', 'int_audit__view_users') }} as users
    on {{ same(['view_key', 'cut_key', 'user_key'], 'counts', 'users') }}
where counts.n is not null
group by counts.view_key, counts.cut_key, counts.segment_key, counts.category_key, {{ taste('counts') }}
