-- Steck (2018): KL(p || 0.99 q + 0.01 p), where p is the history's spread over categories and q the
-- list's. The share of p keeps it finite when a list lacks a category. Seeds are scored one by one, never pooled.
with

shares as (
    select
        counts.*,
        counts.split_a / counts.n as p,
        counts.split_b / counts.m as q
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    inner join {{ ref('bias_audit', 'int_audit__views') }} as views on counts.view_key = views.view_key
    where counts.a > 0 and views.replicate_count = 1
)

select
    view_key,
    cut_key,
    history_key,
    user_key,
    segment_key,
    sum(p * ln(p / (0.99 * q + 0.01 * p))) as miscalibration
from shares
group by view_key, cut_key, history_key, user_key, segment_key
