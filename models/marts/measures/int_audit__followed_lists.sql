-- How much of a served algorithm's history is choices of items that the user's lists had shown by then, and how much of
-- that is more than chance. It rests on the first sampled users. See docs/checks.md.
{% set user = ['experiment_key', 'user_key'] %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

categories as (
    select * from {{ ref('bias_audit', 'int_audit__catalog') }}
    where is_first_row
),

first_shown as (
    select
        lists.experiment_key,
        lists.user_key,
        lists.item_key,
        categories.category_key,
        min(lists.served_at) as served_at,
        row_number() over (
            partition by categories.category_key, lists.user_key
            order by min(lists.served_at), min(lists.rank), lists.item_key
        ) as place,
        count(*) over (partition by categories.category_key, lists.user_key) as last_place
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }} as lists
    inner join experiments on lists.experiment_key = experiments.experiment_key
    inner join categories on {{ same(['experiment_key', 'item_key'], 'lists', 'categories') }}
    where
        lists.is_among_first and lists.served_at is not null
        and experiments.history = 'all' and experiments.served_days is null
    group by lists.experiment_key, lists.user_key, lists.item_key, categories.category_key
),

choices as (
    select
        choices.*,
        categories.category_key,
        coalesce(choices.occurred_at >= first_shown.served_at, false) as is_followed,
        choices.occurred_at >= choices.first_served_at as is_after_a_list
    from {{ ref('bias_audit', 'int_audit__sampled_choices') }} as choices
    inner join experiments on choices.experiment_key = experiments.experiment_key
    inner join categories on {{ same(['experiment_key', 'item_key'], 'choices', 'categories') }}
    left join first_shown on {{ same(user + ['item_key'], 'choices', 'first_shown') }}
    where
        choices.first_served_at is not null and experiments.history = 'all' and experiments.served_days is null
        and not (choices.is_held_out and experiments.split_method = 'given')
),

-- What each user chose and was shown in a category, with the choices still to come and the items shown so far.
timeline as (
    select
        *,
        sum(choice_count) over (partition by category_key, user_key order by occurred_at desc) as later_count,
        sum(1 - choice_count) over (partition by category_key, user_key order by occurred_at) as place
    from (
        select
            category_key,
            user_key,
            item_key,
            occurred_at,
            1 as choice_count,
            case when is_followed then 1 else 0 end as followed_count
        from choices
        where occurred_at is not null

        union all
        select
            category_key,
            user_key,
            item_key,
            served_at as occurred_at,
            0 as choice_count,
            0 as followed_count
        from first_shown
    ) as moments
),

-- Any choice in an item's category is a chance to choose that item. Some come when the user has been shown it.
items as (
    select
        category_key,
        sum(choice_count - followed_count) as unshown_count,
        sum(case when choice_count = 0 then later_count else 0 end) as shown_chances,
        sum(sum(choice_count)) over (partition by category_key) as all_chances
    from timeline
    group by category_key, item_key
),

-- Of the users who were shown as many items of the category as this one had been, how many had this item among them.
peers as (
    select
        *,
        sum(change) over (partition by category_key, item_key order by place) as shown_count
    from (
        select
            category_key,
            item_key,
            place,
            0 as change,
            followed_count
        from timeline
        where choice_count = 1

        union all
        select
            first_shown.category_key,
            first_shown.item_key,
            case when steps.change = 1 then first_shown.place else first_shown.last_place + 1 end as place,
            steps.change,
            0 as followed_count
        from first_shown
        cross join (
            select 1 as change
            union all
            select -1 as change
        ) as steps
    ) as changes
),

places as (
    select
        category_key,
        place,
        count(*) as user_count
    from first_shown
    group by category_key, place
),

-- Each estimate of chance is too high in one case, so the lower counts. The first is, where people have used up the
-- best-known items before they are shown them. The second is, where everyone is shown the same items.
chances as (
    select
        category_key,
        sum(coalesce(shown_chances * {{ ratio('unshown_count', 'all_chances - shown_chances') }}, 0)) as chance_count
    from items
    group by category_key

    union all
    select
        peers.category_key,
        sum(coalesce({{ ratio('peers.shown_count - peers.followed_count', 'places.user_count - 1') }}, 0))
            as chance_count
    from peers
    left join places on {{ same(['category_key', 'place'], 'peers', 'places') }}
    where peers.change = 0
    group by peers.category_key
),

expected as (
    select
        category_key,
        min(chance_count) as chance_count
    from chances
    group by category_key
),

observed as (
    select
        experiment_key,
        category_key,
        {{ count_if('is_followed') }} as followed_count,
        {{ count_if('is_after_a_list') }} as later_count
    from choices
    group by experiment_key, category_key
),

-- A choice that a list caused may be one that chance would have given too. Where chance gives nine in ten, the two
-- cannot be told apart, and all count.
causes as (
    select
        observed.experiment_key,
        sum(case
            when expected.chance_count < 0.9 * observed.later_count
                then
                    (observed.followed_count - expected.chance_count)
                    / (1 - expected.chance_count / observed.later_count)
            else observed.followed_count
        end) / nullif(sum(observed.followed_count), 0) as caused_share
    from observed
    inner join expected on observed.category_key = expected.category_key
    group by observed.experiment_key
),

by_user as (
    select
        experiment_key,
        user_key,
        sum(case when is_followed then amount else 0 end) as amount,
        count(distinct case when not is_after_a_list then item_key end) as earlier_count
    from choices
    group by experiment_key, user_key
)

-- Each user's history sets their own expected share, so the leak is averaged over users too.
select
    users.view_key,
    sum(case when sampled.is_among_first then users.m * least(coalesce(by_user.amount, 0) / users.n, 1) end)
    / sum(case when sampled.is_among_first then users.m end) as followed_share,
    max(causes.caused_share) as caused_share,
    max(experiments.split_method) as split_method,
    count(distinct users.user_key) as user_count,
    count(distinct case when sampled.is_among_first then users.user_key end) as sampled_count,
    count(distinct case
        when sampled.is_among_first and coalesce(by_user.earlier_count >= experiments.min_interactions, true)
            then users.user_key
    end) as earlier_user_count
from {{ ref('bias_audit', 'int_audit__list_users') }} as users
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    on users.view_key = algorithms.view_key and algorithms.is_served
inner join causes on users.experiment_key = causes.experiment_key and causes.caused_share > 0
inner join experiments on users.experiment_key = experiments.experiment_key
left join {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled on {{ same(user, 'users', 'sampled') }}
left join by_user on {{ same(user, 'users', 'by_user') }}
where users.cut_key = 0
group by users.view_key
