-- The attributes that were made from the history itself, as "top genre" is. A real attribute leaves users on both
-- sides of any edge in their tastes. A derived one has many who are within chance of an edge, and none beyond it.
{% set group = ['experiment_key', 'group_attribute', 'user_group'] %}

with

doubted as (
    select distinct cells.experiment_key
    from {{ ref('bias_audit', 'int_audit__cells') }} as cells
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where
        cells.group_attribute != 'all' and cells.yardstick = 'history'
        and {{ is_finding('cells', 'settings') }}
),

users as (
    select members.*
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled
        on {{ same(['experiment_key', 'user_key'], 'members', 'sampled') }}
    inner join doubted on members.experiment_key = doubted.experiment_key
    where sampled.is_among_first and members.n > 0
),

named_groups as (
    select * from {{ ref('bias_audit', 'int_audit__groups') }}
    where group_attribute != 'all' and not is_cut
),

tastes as (
    select
        users.segment_key,
        users.user_key,
        weights.category_key,
        sum(choices.amount * weights.weight) / max(users.n) as x,
        max(users.effective_pair_count) as effective_n
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join users on {{ same(['experiment_key', 'user_key'], 'choices', 'users') }}
    {{ join_categories('choices') }}
    group by users.segment_key, users.user_key, weights.category_key
),

ranked as (
    select
        *,
        max(x) over (partition by segment_key, user_key) as top_x,
        coalesce(nth_value(x, 2) over (
            partition by segment_key, user_key order by x desc
            rows between unbounded preceding and unbounded following
        ), 0) as second_x
    from tastes
),

by_segment as (
    select
        segment_key,
        category_key,
        count(*) as chose_count,
        min(x) as lowest_x,
        max(x) as highest_x,
        {{ count_if('x > top_x - 1e-9') }} as top_count,
        {{ count_if('x - second_x between 1e-9 and sqrt((x + second_x) / effective_n) - 1e-9') }} as close_count
    from ranked
    group by segment_key, category_key
),

sizes as (
    select
        named_groups.{{ group | join(', named_groups.') }},
        count(*) as user_count,
        sum(count(*)) over (partition by named_groups.experiment_key, named_groups.group_attribute) as everyones_count
    from users
    inner join named_groups on users.segment_key = named_groups.segment_key
    group by named_groups.{{ group | join(', named_groups.') }}
),

by_group as (
    select
        sizes.*,
        by_segment.category_key,
        sum(by_segment.top_count) as top_count,
        sum(by_segment.close_count) as close_count,
        sum(sum(by_segment.top_count)) over (
            partition by sizes.experiment_key, sizes.group_attribute, by_segment.category_key
        ) as everyones_top_count,
        case when sum(by_segment.chose_count) = sizes.user_count then min(by_segment.lowest_x) end as lowest_x,
        lead(max(by_segment.highest_x), 1, 0) over (
            partition by sizes.experiment_key, sizes.group_attribute, by_segment.category_key
            order by max(by_segment.highest_x) desc
        ) as next_highest_x,
        max(by_segment.highest_x) = max(max(by_segment.highest_x)) over (
            partition by sizes.experiment_key, sizes.group_attribute, by_segment.category_key
        ) as is_highest
    from by_segment
    inner join named_groups on by_segment.segment_key = named_groups.segment_key
    inner join sizes on {{ same(group, 'named_groups', 'sizes') }}
    group by sizes.{{ group | join(', sizes.') }}, sizes.user_count, sizes.everyones_count, by_segment.category_key
),

edges as (
    -- One category is the favourite of the whole group, or as good as, but not of everyone.
    select
        {{ group | join(', ') }},
        user_count,
        close_count
    from by_group
    where 50 * (user_count - top_count) <= close_count and everyones_top_count < 0.9 * everyones_count

    -- The whole group chose more of one category than anyone else did, and others did choose it.
    union all
    select
        by_group.{{ group | join(', by_group.') }},
        by_group.user_count,
        count(*) as close_count
    from by_group
    inner join named_groups on {{ same(group, 'by_group', 'named_groups') }}
    inner join tastes on named_groups.segment_key = tastes.segment_key and by_group.category_key = tastes.category_key
    where
        by_group.is_highest and by_group.next_highest_x > 0
        and by_group.lowest_x > by_group.next_highest_x + 1e-9
        and tastes.x - by_group.next_highest_x < sqrt(tastes.x * greatest(1 - tastes.x, 0) / tastes.effective_n)
    group by by_group.{{ group | join(', by_group.') }}, by_group.user_count, by_group.category_key
)

select
    experiment_key,
    group_attribute,
    max({{ ratio('close_count', 'user_count') }}) as close_share
from edges
where close_count >= 30 and 10 * close_count >= user_count
group by experiment_key, group_attribute
