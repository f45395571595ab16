-- What the users with a list chose, by popularity band and category. A user weighs as much as their slots.
with

list_users as (
    select list_users.*
    from {{ ref('bias_audit', 'int_audit__list_users') }} as list_users
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on list_users.system_key = systems.system_key
    where systems.role in ('audited', 'seed')
),

everyones_items as (
    select * from {{ ref('bias_audit', 'int_audit__group_items') }}
    where group_attribute = 'all'
),

items as (
    select
        weights.experiment_key,
        weights.item_key,
        weights.category_key,
        weights.weight,
        case when weights.is_first_row then 1 else 0 end as first_weight,
        cast(bands.tenth as integer) as tenth,
        bands.user_count as popularity
    from ({{ popularity_bands('everyones_items') }}) as bands
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], 'bands', 'weights') }}
),

-- A choice counts m / n in every fold that does not hold it out. Popularity is that of the whole history.
scales as (
    select
        list_users.system_key,
        list_users.experiment_key,
        list_users.user_key,
        list_users.segment_key,
        sum(list_users.shown_total / list_users.chosen_total) as scale,
        sum(list_users.shown_total / members.chosen_total) as whole_scale
    from list_users
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'list_users', 'members') }}
    group by list_users.system_key, list_users.experiment_key, list_users.user_key, list_users.segment_key
),

amounts as (
    select
        scales.system_key,
        scales.experiment_key,
        scales.segment_key,
        choices.item_key,
        choices.amount * scales.scale as amount,
        choices.amount * scales.whole_scale as whole_amount
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join scales on {{ same(['experiment_key', 'user_key'], 'choices', 'scales') }}
    union all
    select
        list_users.system_key,
        list_users.experiment_key,
        list_users.segment_key,
        held_out.item_key,
        -held_out.amount * list_users.shown_total / list_users.chosen_total as amount,
        0 as whole_amount
    from {{ ref('bias_audit', 'int_audit__held_out') }} as held_out
    inner join list_users on {{ same(['experiment_key', 'fold', 'user_key'], 'held_out', 'list_users') }}
)

select
    amounts.system_key,
    amounts.segment_key,
    items.tenth,
    items.category_key,
    sum(amounts.amount * items.weight) as amount,
    -- These two count an item in its first category only, so they add up over categories.
    sum(amounts.amount * items.first_weight) as item_amount,
    sum(amounts.whole_amount * items.first_weight * items.popularity) as popularity_sum
from amounts
inner join items on {{ same(['experiment_key', 'item_key'], 'amounts', 'items') }}
group by amounts.system_key, amounts.segment_key, items.tenth, items.category_key
