{% set methods = audit_settings().split_methods %}
{% set trains_on_the_past = audit_settings().algorithms and 'temporal' in methods %}
{# A view must not read the inputs, which may be gone or changed when it is queried. #}
{{ config(materialized='table' if trains_on_the_past else 'view') }}

-- Each pair of a cohort, with the fold that holds it out.
-- depends_on: {{ ref('bias_audit', 'stg_audit__interactions') }}
{% set pair = "users.user_id || ':' || items.item_id" %}
{% set is_given = 'choices.test_count > 0' %}
{# A tie is drawn by lot. A user's only pair stays, since it is all their history. #}
{% set is_last %}
    choices.last_occurred_at is not null
    and count(*) over (partition by choices.experiment_key, choices.user_key) > 1
    and row_number() over (
        partition by choices.experiment_key, choices.user_key
        order by choices.last_occurred_at desc nulls last, md5({{ pair }}) asc
    ) = 1
{% endset %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

choices as (
    select choices.*
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'choices', 'members') }}
),

-- A temporal split holds out what happened after one moment, so no model sees the future.
moments as (
    select
        choices.experiment_key,
        choices.occurred_at,
        sum(count(*)) over (partition by choices.experiment_key order by choices.occurred_at) as count_so_far,
        sum(count(*)) over (partition by choices.experiment_key) as total_count,
        max(experiments.test_share) as test_share
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'choices', 'members') }}
    inner join experiments on choices.experiment_key = experiments.experiment_key
    where experiments.split_method = 'temporal' and choices.occurred_at is not null
    group by choices.experiment_key, choices.occurred_at
),

cutoffs as (
    select
        experiment_key,
        min(occurred_at) as last_training_at
    from moments
    where {{ ratio('total_count - count_so_far', 'total_count') }} <= test_share
    group by experiment_key
),

{% if trains_on_the_past %}
    -- A training pair that was met again after the cut keeps the rating that it had by then.
    earlier_ratings as (
        select
            choices.experiment_key,
            choices.user_key,
            choices.item_key,
            {{ latest_rating('events.rating', 'events.occurred_at') }} as rating
        from {{ ref('bias_audit', 'int_audit__choices') }} as choices
        inner join cutoffs on choices.experiment_key = cutoffs.experiment_key
        inner join {{ ref('bias_audit', 'int_audit__users') }} as users on choices.user_key = users.user_key
        inner join {{ ref('bias_audit', 'int_audit__items') }} as items on choices.item_key = items.item_key
        inner join {{ ref('bias_audit', 'stg_audit__interactions') }} as events
            on users.chosen_ref = events.user_ref and items.chosen_ref = events.item_ref
        where
            choices.last_occurred_at > cutoffs.last_training_at
            and coalesce(events.occurred_at, choices.occurred_at)
            between choices.occurred_at and cutoffs.last_training_at
        group by choices.experiment_key, choices.user_key, choices.item_key
    ),
{% endif %}

-- A hash of the ids does not depend on row order or engine, and holds still when data is added.
folded as (
    select
        choices.experiment_key,
        choices.user_key,
        choices.item_key,
        {% if trains_on_the_past %}
            case when earlier_ratings.user_key is null then choices.rating else earlier_ratings.rating end as rating,
        {% else %}
            choices.rating,
        {% endif %}
        choices.occurred_at,
        choices.amount,
        experiments.experiment,
        users.user_id,
        items.item_id,
        cutoffs.last_training_at,
        cast(case
            when experiments.split_method = 'kfold' then {{ md5_integer(pair) }} % experiments.folds
            when experiments.split_method = 'holdout' and {{ md5_integer(pair) }} % experiments.folds = 0 then 0
            when choices.occurred_at > cutoffs.last_training_at then 0
            when experiments.split_method = 'given' and {{ is_given if 'given' in methods else 'false' }} then 0
            when experiments.split_method = 'last' and {{ is_last if 'last' in methods else 'false' }} then 0
        end as integer) as fold,
        {{ md5_integer(pair, start=9) }} % 5 = 0 as is_drawn_for_validation
    from choices
    inner join experiments on choices.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on choices.user_key = users.user_key
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on choices.item_key = items.item_key
    left join cutoffs on choices.experiment_key = cutoffs.experiment_key
    {% if trains_on_the_past %}
        left join earlier_ratings
            on {{ same(['experiment_key', 'user_key', 'item_key'], 'choices', 'earlier_ratings') }}
    {% endif %}
)

select
    *,
    -- Tuning is judged on a fifth of fold 0's training rows.
    is_drawn_for_validation and coalesce(fold != 0, true) as is_validation
from folded
