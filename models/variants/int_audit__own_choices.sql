-- People themselves, as a negative control: the latest quarter of each user's choices stands in for a list, and the
-- rest for its history. See docs/method.md.
{% set user = ['experiment_key', 'user_key'] %}
{% set of_a_user = 'partition by choices.experiment_key, choices.user_key' %}

with

-- Without a time, any choice of an item that was served may have come from its list.
untimed as (
    select distinct
        experiment_key,
        user_key,
        item_key
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
    where
        is_among_first and served_at is null and is_shown and history_key = experiment_key
        and view_key in (select served.view_key from {{ ref('bias_audit', 'int_audit__served_views') }} as served)
),

-- Choices that the audited lists may have caused would make their bias look like drift.
placed as (
    select
        choices.*,
        row_number() over (
            {{ of_a_user }}
            order by choices.occurred_at desc, users.tie_ticket * items.tie_ticket % 2147483647 asc, items.item_key asc
        ) as place,
        count(*) over ({{ of_a_user }}) as choice_count,
        min(choices.occurred_at) over ({{ of_a_user }}) < max(choices.occurred_at) over ({{ of_a_user }}) as has_order
    from {{ ref('bias_audit', 'int_audit__sampled_choices') }} as choices
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on choices.user_key = users.user_key
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on choices.item_key = items.item_key
    left join untimed on {{ same(user + ['item_key'], 'choices', 'untimed') }}
    where
        choices.occurred_at is not null and not choices.is_held_out and untimed.item_key is null
        and coalesce(choices.occurred_at < choices.first_served_at, true)
        and choices.experiment_key in (
            select orders.experiment_key from {{ ref('bias_audit', 'int_audit__view_orders') }} as orders
            where not orders.has_random_folds
        )
),

parted as (
    select
        *,
        4 * (place - 1) < choice_count as is_latest
    from placed
    where has_order
)

select
    experiment_key,
    {{ next_number('experiment_key', [
        ref('bias_audit', 'int_audit__experiments'), ref('bias_audit', 'int_audit__folds'), '(' ~ reading_histories() ~ ')',
    ]) }} as history_key,
    user_key,
    item_key,
    is_latest,
    -- Each user's latest choices count 1 together.
    sum(amount) / case
        when is_latest then sum(sum(amount)) over (partition by experiment_key, user_key, is_latest) else 1
    end as amount
from parted
group by experiment_key, user_key, item_key, is_latest
