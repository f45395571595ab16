{{ config(materialized='view') }}

-- What each experiment left out, or weighs oddly, in the shape that input_problems counts.
with

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

members as (select * from {{ ref('bias_audit', 'int_audit__members') }}),

systems as (
    select * from {{ ref('bias_audit', 'int_audit__systems') }}
    where role = 'audited'
),

shown as (
    select
        systems.experiment,
        slots.user_key,
        slots.system_key,
        count(*) as slot_count,
        {{ count_if('not slots.is_audited') }} as outside_count
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join systems on slots.system_key = systems.system_key
    group by systems.experiment, slots.user_key, slots.system_key
),

slot_totals as (
    select
        system_key,
        sum(slot_count) as slot_count,
        count(*) as user_count
    from shown
    group by system_key
),

audited_users as (
    select * from {{ ref('bias_audit', 'int_audit__list_users') }}
    where is_first_fold
),

served as (
    select
        served.*,
        systems.experiment
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join systems on {{ same(['experiment_key', 'served_key'], 'served', 'systems') }}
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
        "'served_lists'", 'slot_outside_categories', 'systems.algorithm', 'shown.outside_count',
        'shown.experiment'
    ) }}
from shown
inner join systems on shown.system_key = systems.system_key

union all
select
    {{ problem_columns(
        "'lists'", 'user_not_audited', "users.user_id || ' in ' || systems.algorithm", 1,
        'systems.experiment'
    ) }}
from members
inner join systems on members.experiment_key = systems.experiment_key
inner join users on members.user_key = users.user_key
left join shown on systems.system_key = shown.system_key and members.user_key = shown.user_key
left join audited_users
    on systems.system_key = audited_users.system_key and members.user_key = audited_users.user_key
-- Nobody expects production to have served every user, but a trained model should.
where
    audited_users.user_key is null
    and (shown.user_key is not null or (systems.served_key is null and systems.base is null))

union all
select distinct {{ problem_columns("'served_lists'", 'heavy_user', 'users.user_id', 1, 'shown.experiment') }}
from shown
inner join slot_totals on shown.system_key = slot_totals.system_key
inner join users on shown.user_key = users.user_key
where
    100 * shown.slot_count > slot_totals.slot_count
    and shown.slot_count * slot_totals.user_count > 10 * slot_totals.slot_count

union all
select {{ problem_columns("'lists'", 'algorithm_not_audited', 'algorithm', 1, 'experiment') }}
from systems
where system_key not in (select distinct audited_users.system_key from audited_users)
