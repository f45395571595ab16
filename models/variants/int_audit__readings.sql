-- The other ways to read each experiment's data, where they can differ from its own. See docs/checks.md.
with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

ratings as (
    select
        experiment_key,
        rating,
        min(rating) over (partition by experiment_key) as lowest,
        max(rating) over (partition by experiment_key) as highest
    from {{ ref('bias_audit', 'int_audit__sampled_events') }}
    where rating is not null
    group by experiment_key, rating
),

-- Low is under the middle of the scale.
upper_halves as (
    select
        ratings.experiment_key,
        min(ratings.rating) as min_rating
    from ratings
    inner join experiments on ratings.experiment_key = experiments.experiment_key
    where 2 * ratings.rating >= ratings.lowest + ratings.highest
    group by ratings.experiment_key
    having 2 * max(coalesce(experiments.min_rating, ratings.lowest)) < max(ratings.lowest + ratings.highest)
),

days as (
    select
        experiment_key,
        cast(occurred_at as date) as occurred_on,
        sum(count(*)) over (partition by experiment_key order by cast(occurred_at as date)) as count_so_far,
        sum(count(*)) over (partition by experiment_key) as total_count
    from {{ ref('bias_audit', 'int_audit__sampled_events') }}
    where occurred_at is not null
    group by experiment_key, cast(occurred_at as date)
),

-- Recent is the fewest whole days that hold a tenth of the history, unless they hold most of it.
latest_tenths as (
    select
        experiment_key,
        max(occurred_on) as history_after
    from days
    where 10 * count_so_far between 5 * total_count and 9 * total_count
    group by experiment_key
),

repeats as (
    select distinct experiment_key
    from (
        select experiment_key from {{ ref('bias_audit', 'int_audit__sampled_events') }}
        group by experiment_key, user_key, item_key
        having count(*) > 1
    ) as repeated
),

-- A fold can hold out all of a member's history.
newcomers as (
    select experiment_key from {{ ref('bias_audit', 'int_audit__outsiders') }}
    where has_no_history
    union distinct
    select experiment_key from {{ ref('bias_audit', 'int_audit__folds') }}
),

labels as (
    select experiment_key
    from {{ ref('bias_audit', 'int_audit__catalog') }}
    group by experiment_key
    having min(category_count) < max(category_count)
),

kinds as (
    {{ literal_rows({'kind': 'text', 'setting_key': 'text', 'guards_a_pass': 'flag'}, [
        {'kind': 'low_ratings', 'setting_key': 'min_rating', 'guards_a_pass': false},
        {'kind': 'recent_history', 'setting_key': 'history_after', 'guards_a_pass': false},
        {'kind': 'repeated_choices', 'setting_key': 'history_weight', 'guards_a_pass': false},
        {'kind': 'split_labels', 'setting_key': 'overlap', 'guards_a_pass': false},
        {'kind': 'top_slots', 'setting_key': 'position_weight', 'guards_a_pass': true},
        {'kind': 'reversed_scores', 'guards_a_pass': true},
        {'kind': 'users_without_history', 'guards_a_pass': true},
        {'kind': 'mixed_events', 'guards_a_pass': false},
        {'kind': 'history_follows_lists', 'guards_a_pass': false},
        {'kind': 'unmatched_titles', 'guards_a_pass': true},
    ]) }}
),

event_kinds as (
    select distinct
        experiment_key,
        place,
        staged
    from {{ ref('bias_audit', 'int_audit__doubtful_kinds') }}
),

listed as (select distinct experiment_key from {{ ref('bias_audit', 'int_audit__listed_choices') }}),

typos as (
    select distinct experiment_key from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
    where is_typo
)

select
    kinds.*,
    experiments.experiment_key,
    upper_halves.min_rating,
    latest_tenths.history_after,
    case when kinds.kind = 'repeated_choices' then 'events' else experiments.history_weight end as history_weight,
    -- It tells apart the readings of one kind.
    coalesce(event_kinds.place, 0) as place,
    event_kinds.staged,
    kinds.kind in ('low_ratings', 'recent_history', 'repeated_choices', 'mixed_events', 'history_follows_lists')
        as has_own_history,
    -- These doubt some rows of an input, and are no other definition of taste.
    kinds.kind in ('mixed_events', 'history_follows_lists', 'unmatched_titles') as leaves_rows_out,
    -- The value of setting_key that would make it the main reading.
    case kinds.kind
        when 'low_ratings' then {{ replace_pattern(as_text('upper_halves.min_rating'), '[.]0$', '') }}
        when 'recent_history' then {{ as_text('latest_tenths.history_after') }}
        when 'repeated_choices' then 'events'
        when 'split_labels' then 'fractional'
        when 'top_slots' then 'log'
    end as setting_value
from experiments
cross join kinds
left join upper_halves on experiments.experiment_key = upper_halves.experiment_key and kinds.kind = 'low_ratings'
left join latest_tenths
    on experiments.experiment_key = latest_tenths.experiment_key and kinds.kind = 'recent_history'
left join repeats on experiments.experiment_key = repeats.experiment_key
left join newcomers on experiments.experiment_key = newcomers.experiment_key
left join labels on experiments.experiment_key = labels.experiment_key
left join event_kinds on experiments.experiment_key = event_kinds.experiment_key and kinds.kind = 'mixed_events'
left join listed on experiments.experiment_key = listed.experiment_key
left join typos on experiments.experiment_key = typos.experiment_key
-- Fixed shares have no history to read in another way.
where (experiments.yardstick = 'history' or kinds.kind in ('top_slots', 'unmatched_titles')) and case kinds.kind
    when 'mixed_events' then event_kinds.place is not null
    when 'history_follows_lists' then listed.experiment_key is not null
    when 'unmatched_titles' then typos.experiment_key is not null
    when 'low_ratings' then upper_halves.min_rating is not null
    when 'recent_history' then latest_tenths.history_after is not null
    when 'repeated_choices' then repeats.experiment_key is not null and experiments.history_weight = 'pairs'
    when 'split_labels' then labels.experiment_key is not null and experiments.overlap_rule = 'full'
    when 'top_slots' then experiments.has_flat_slots and experiments.list_length > 1
    when 'users_without_history' then newcomers.experiment_key is not null
    else true
end
