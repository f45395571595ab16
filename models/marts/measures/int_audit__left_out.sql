{{ config(materialized='view') }}

-- What each experiment left out, or weighs oddly, in the shape that input_problems counts.
with

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

members as (select * from {{ ref('bias_audit', 'int_audit__members') }}),

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

audited_users as (
    select * from {{ ref('bias_audit', 'int_audit__view_users') }}
    where cut_key = 0
),

shown as (
    select
        algorithms.experiment,
        slots.user_key,
        slots.view_key,
        count(*) as slot_count,
        sum(count(*)) over (partition by slots.view_key) as slot_total,
        count(*) over (partition by slots.view_key) as user_count,
        {{ count_if('not slots.is_audited and unmatched.item_key is null') }} as outside_count
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join algorithms on slots.view_key = algorithms.view_key
    left join {{ ref('bias_audit', 'int_audit__items') }} as unmatched
        on slots.item_key = unmatched.item_key and unmatched.unmatched_as is not null
    group by algorithms.experiment, slots.user_key, slots.view_key
),

served as (
    select
        served.*,
        algorithms.experiment,
        algorithms.algorithm
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join algorithms on served.view_key = algorithms.view_key
)

select distinct
    {{ problem_columns("'served_lists'", 'user_outside_cohort', 'users.user_id', 1, 'served.experiment') }}
from served
inner join users on served.user_key = users.user_key
left join members on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
where members.user_key is null and users.has_interactions

union all
select {{ problem_columns("'served_lists'", 'empty_list', 'users.user_id', 1, 'served.experiment') }}
from served
inner join users on served.user_key = users.user_key
where served.item_key is null

union all
select
    {{ problem_columns(
        "'served_lists'", 'slots_cut', "served.algorithm || ', down to rank ' || max(served.rank)", 'count(*)',
        'served.experiment'
    ) }}
from served
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on served.experiment_key = experiments.experiment_key
where served.rank > experiments.list_length
group by served.experiment, served.algorithm

union all
select
    {{ problem_columns(
        "'served_lists'", 'slot_outside_categories', 'algorithms.algorithm', 'shown.outside_count',
        'shown.experiment'
    ) }}
from shown
inner join algorithms on shown.view_key = algorithms.view_key

union all
select
    {{ problem_columns(
        "'lists'", 'user_not_audited', "users.user_id || ' in ' || algorithms.algorithm", 1,
        'algorithms.experiment'
    ) }}
from members
inner join algorithms on members.experiment_key = algorithms.experiment_key
inner join users on members.user_key = users.user_key
left join shown on algorithms.view_key = shown.view_key and members.user_key = shown.user_key
left join audited_users
    on algorithms.view_key = audited_users.view_key and members.user_key = audited_users.user_key
-- Nobody expects production to have served every user, but a trained model should.
where audited_users.user_key is null and (shown.user_key is not null or algorithms.should_reach_everyone)

union all
select distinct {{ problem_columns("'served_lists'", 'heavy_user', 'users.user_id', 1, 'shown.experiment') }}
from shown
inner join users on shown.user_key = users.user_key
where 100 * shown.slot_count > shown.slot_total and shown.slot_count * shown.user_count > 10 * shown.slot_total

union all
select {{ problem_columns("'lists'", 'algorithm_not_audited', 'algorithm', 1, 'experiment') }}
from algorithms
where view_key not in (select distinct audited_users.view_key from audited_users)

{% if not blocks_nothing() %}
    union all
    select
        {{ problem_columns(
            "'interactions'", 'choice_unavailable', 'items.item_id', 'count(*)', 'experiments.experiment'
        ) }}
    from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on pairs.window_key = experiments.window_key and {{ is_rated_enough(audit_settings()) }}
    {{ join_marked('pairs', experiment='experiments') }}
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on pairs.item_key = items.item_key
    where not marked.is_own
    group by experiments.experiment, items.item_id
{% endif %}

{% if not (has_no_dates() and blocks_nothing()) %}
    union all
    select {{ problem_columns("'lists'", 'slot_unavailable', 'items.item_id', 'count(*)', 'algorithms.experiment') }}
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join algorithms on slots.view_key = algorithms.view_key
    {{ join_marked('slots') }}
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
    left join {{ ref('bias_audit', 'int_audit__item_dates') }} as dates
        on {{ same(['experiment_key', 'item_key'], 'slots', 'dates') }}
    where not marked.is_own or not {{ is_available('dates', 'slots.served_at', 'slots.served_at') }}
    group by algorithms.experiment, items.item_id
{% endif %}

{% if audit_settings().has_own %}
    union all
    select {{ problem_columns("'users'", 'nothing_own', 'audiences.own_label', 'count(*)', 'audiences.experiment') }}
    from members
    inner join (
        select distinct
            experiment,
            audience_key,
            own_label
        from {{ ref('bias_audit', 'int_audit__audiences') }}
    ) as audiences on members.audience_key = audiences.audience_key
    where audiences.own_label not in ('', '(unknown)') and audiences.audience_key not in (
        select marked.audience_key from {{ ref('bias_audit', 'int_audit__audience_items') }} as marked
    )
    group by audiences.experiment, audiences.own_label
{% endif %}

{% for column in counted_columns() if column.value_count > 20 %}
    union all
    select {{ problem_columns("'served_lists'", 'column_not_searched', text_literal(column.name)) }}
{% endfor %}
