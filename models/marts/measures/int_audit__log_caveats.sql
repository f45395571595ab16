-- Habits of a log that can turn every verdict of a served algorithm. See docs/checks.md.
{% set event_weight = 'events.weight' if 'weight' in audit_settings().columns.interactions else 0 %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

served as (
    select
        served.*,
        experiments.window_key,
        experiments.list_length
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join experiments on served.experiment_key = experiments.experiment_key
),

-- Items on a user's own lists, where the history runs on past the lists.
first_shown as (
    select
        served.experiment_key,
        served.user_key,
        users.chosen_ref as user_ref,
        items.chosen_ref as item_ref,
        min(served.served_at) as served_at
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join experiments on served.experiment_key = experiments.experiment_key
    inner join users on served.user_key = users.user_key
    inner join items on served.item_key = items.item_key
    where served.served_at is not null and experiments.history = 'all' and experiments.served_days is null
    group by served.experiment_key, served.user_key, users.chosen_ref, items.chosen_ref
),

followed as (
    select
        first_shown.experiment_key,
        first_shown.user_key,
        case experiments.history_weight
            when 'pairs' then case when min(events.occurred_at) >= first_shown.served_at then 1 else 0 end
            when 'events' then {{ count_if('events.occurred_at >= first_shown.served_at') }}
            else sum(case when events.occurred_at >= first_shown.served_at then {{ event_weight }} else 0 end)
        end as amount
    from {{ ref('bias_audit', 'stg_audit__interactions') }} as events
    inner join first_shown on {{ same(['user_ref', 'item_ref'], 'events', 'first_shown') }}
    inner join experiments on first_shown.experiment_key = experiments.experiment_key
    where experiments.min_rating is null or events.rating >= experiments.min_rating
    group by
        first_shown.experiment_key, first_shown.user_key, first_shown.item_ref, first_shown.served_at,
        experiments.history_weight
),

followed_by_user as (
    select
        experiment_key,
        user_key,
        sum(amount) as amount
    from followed
    group by experiment_key, user_key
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

-- Slots of users whose history is not merely too thin for the experiment, but empty.
unjudged as (
    select
        served.*,
        members.user_key is null as is_outside
    from served
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
    where served.rank <= served.list_length
),

known as (
    select distinct
        pairs.window_key,
        pairs.user_key
    from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
    where pairs.user_key in (
        select outside.user_key from unjudged as outside
        where outside.is_outside
    )
),

slopes as (
    select * from {{ ref('bias_audit', 'int_audit__taste_slopes') }}
    where group_attribute = 'all'
),

measured as (
    -- Each user's history sets their own expected share, so the leak is averaged over users too.
    select
        list_users.view_key,
        'history_follows_lists' as caveat,
        sum(list_users.m * least(coalesce(followed_by_user.amount, 0) / list_users.n, 1))
        / sum(list_users.m) as measured,
        0.05 as threshold
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on list_users.view_key = algorithms.view_key and algorithms.is_served
    left join followed_by_user on {{ same(['experiment_key', 'user_key'], 'list_users', 'followed_by_user') }}
    where list_users.cut_key = 0 and list_users.n is not null
    group by list_users.view_key

    union all
    select
        unjudged.view_key,
        'users_without_history' as caveat,
        {{ ratio(count_if('unjudged.is_outside and known.user_key is null'), 'count(*)') }} as measured,
        0.2 as threshold
    from unjudged
    left join known on {{ same(['window_key', 'user_key'], 'unjudged', 'known') }}
    group by unjudged.view_key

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
