-- Each user's nDCG under an algorithm, over their lists and its seeds.
with

users as (
    select
        fits.algorithm_view_key as view_key,
        scores.user_key,
        scores.segment_key,
        sum(scores.ndcg * scores.list_count) / sum(scores.list_count) as ndcg,
        {{ ratio('sum(scores.history_length)', 'count(*)') }} as history_length
    from {{ ref('bias_audit', 'int_audit__user_accuracy') }} as scores
    inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on scores.view_key = fits.view_key
    group by fits.algorithm_view_key, scores.user_key, scores.segment_key
)

select
    *,
    -- Users with as long a history go together, by the middle of their places.
    floor(10 * (
        rank() over (partition by view_key order by history_length) - 1
        + count(*) over (partition by view_key order by history_length)
    ) / {{ as_float('2 * count(*) over (partition by view_key)') }}) as tenth
from users
