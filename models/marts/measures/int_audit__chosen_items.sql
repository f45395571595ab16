-- What each segment chose of each item: the one pass over the choices that all the tables about items share.
-- A member counts in each published view that gave them a list, or else under no view.
with

members as (select * from {{ ref('bias_audit', 'int_audit__members') }}),

list_users as (
    select * from {{ ref('bias_audit', 'int_audit__list_users') }}
    where {{ is_published('view_key') }}
),

-- A user weighs as much as their slots, so a choice counts m / n in each history that holds it.
scales as (
    select
        members.experiment_key,
        members.user_key,
        members.segment_key,
        coalesce(list_users.view_key, 0) as view_key,
        case
            when row_number() over (
                partition by members.experiment_key, members.user_key, {{ cut_offset('list_users.view_key') }}
                order by list_users.view_key
            ) = 1 then 1
            else 0
        end as once,
        sum(case when list_users.history_key = members.experiment_key then list_users.m / list_users.n else 0 end)
            as scale,
        sum(case when list_users.n is not null then list_users.m / members.n end) as whole_scale
    from members
    left join list_users on {{ same(['experiment_key', 'user_key'], 'members', 'list_users') }}
    group by members.experiment_key, members.user_key, members.segment_key, list_users.view_key
)

select
    scales.view_key,
    scales.segment_key,
    choices.item_key,
    bool_or({{ is_own() }}) as is_own,
    -- These two count each member in one view of each cut only, so they add up over views.
    sum(scales.once) as member_count,
    sum(scales.once * choices.amount) as member_amount,
    sum(choices.amount) as amount,
    sum(choices.amount * scales.scale) as scaled_amount,
    sum(choices.amount * scales.whole_scale) as whole_scaled_amount
from {{ ref('bias_audit', 'int_audit__choices') }} as choices
inner join scales on {{ same(['experiment_key', 'user_key'], 'choices', 'scales') }}
{{ join_own('choices') }}
group by scales.view_key, scales.segment_key, choices.item_key
