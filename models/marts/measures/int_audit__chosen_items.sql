-- What the sampled users of each segment chose of each item, under each published view that gave them a list.
with

-- A user weighs as much as their slots, so a choice counts m / n in each history that holds it.
scales as (
    select
        users.view_key,
        users.cut_key,
        users.experiment_key,
        users.segment_key,
        users.user_key,
        sum(case when users.history_key = users.experiment_key then users.m / users.n else 0 end) as scale,
        sum(users.m / members.n) as whole_scale
    from {{ ref('bias_audit', 'int_audit__list_users') }} as users
    {{ join_sampled('users') }}
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'users', 'members') }}
    where users.n is not null and {{ is_published('users.view_key') }}
    group by users.view_key, users.cut_key, users.experiment_key, users.segment_key, users.user_key
)

select
    scales.view_key,
    scales.cut_key,
    scales.experiment_key,
    scales.segment_key,
    choices.item_key,
    bool_or({{ is_own() }}) as is_own,
    sum(choices.amount) as amount,
    sum(choices.amount * scales.scale) as scaled_amount,
    sum(choices.amount * scales.whole_scale) as whole_scaled_amount
from {{ ref('bias_audit', 'int_audit__choices') }} as choices
inner join scales on {{ same(['experiment_key', 'user_key'], 'choices', 'scales') }}
{{ join_own('choices') }}
group by scales.view_key, scales.cut_key, scales.experiment_key, scales.segment_key, choices.item_key
