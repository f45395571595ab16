-- Steck (2018): KL(p || 0.99 q + 0.01 p), where p is the history's spread over categories and q the
-- list's. The share of p keeps it finite when a list lacks a category.
with

shares as (
    select
        system_key,
        user_key,
        segment_key,
        fold,
        chosen_split / chosen_total as p,
        shown_split / shown_total as q
    from {{ ref('bias_audit', 'int_audit__counts') }}
    where chosen > 0
)

select
    system_key,
    fold,
    user_key,
    segment_key,
    sum(p * ln(p / (0.99 * q + 0.01 * p))) as miscalibration
from shares
group by system_key, fold, user_key, segment_key
