-- Habits of a log that can turn every verdict of a served algorithm. See docs/checks.md.

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

served as (
    select
        served.*,
        experiments.list_length
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join experiments on served.experiment_key = experiments.experiment_key
),

cut_lists as (
    select
        view_key,
        count(*) = 2 and coalesce(min(given_rank) = max(given_rank), true) and coalesce(min(score) = max(score), true)
            as is_cut_in_a_tie
    from served
    where rank in (list_length, list_length + 1)
    group by view_key, user_key, fold, served_at, context_key
),

slopes as (
    select * from {{ ref('bias_audit', 'int_audit__taste_slopes') }}
    where group_attribute = 'all'
),

measured as (
    select
        view_key,
        'history_follows_lists' as caveat,
        followed_share as measured,
        0.05 / least(caused_share, 1) as threshold
    from {{ ref('bias_audit', 'int_audit__followed_lists') }}

    union all
    select
        view_key,
        'ties_at_the_cut' as caveat,
        {{ ratio(count_if('is_cut_in_a_tie'), 'count(*)') }} as measured,
        0.25 as threshold
    from cut_lists
    group by view_key

    union all
    select
        from_the_top.view_key,
        'reversed_scores' as caveat,
        from_the_bottom.slope - from_the_top.slope as measured,
        greatest(settings.tolerance, from_the_bottom.slope_margin + from_the_top.slope_margin) as threshold
    from {{ ref('bias_audit', 'int_audit__variants') }} as reversed
    inner join slopes as from_the_top on reversed.parent_key = from_the_top.view_key
    inner join slopes as from_the_bottom on reversed.view_key = from_the_bottom.view_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    -- Popular lists leave out what a user has seen, so their top can be worse than a bottom that follows nobody.
    where
        reversed.kind = 'reversed_scores' and from_the_bottom.user_count >= settings.min_group_size
        and from_the_bottom.slope - from_the_bottom.slope_margin > settings.tolerance
)

select
    view_key,
    caveat,
    {{ as_float('measured') }} as measured
from measured
where measured >= threshold
