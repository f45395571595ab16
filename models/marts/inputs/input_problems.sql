{% set settings = audit_settings() %}

with

summary as (select * from {{ ref('bias_audit', 'stg_audit__input_summary') }}),

users as (select * from {{ ref('bias_audit', 'stg_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

attributes as (select * from {{ ref('bias_audit', 'stg_audit__user_attributes') }}),

item_categories as (select * from {{ ref('bias_audit', 'stg_audit__item_categories') }}),

served_users as (select * from {{ ref('bias_audit', 'stg_audit__served_users') }}),

served as (
    select
        lists.*,
        users.user_id || ':' || items.item_id as pair
    from {{ ref('bias_audit', 'stg_audit__served_lists') }} as lists
    inner join users on lists.user_key = users.user_key
    inner join items on lists.item_key = items.item_key
    where lists.row_count > 1 or lists.rank > lists.given_rank
),

-- One row per case, with how many rows it stands for.
cases as (
    select {{ problem_columns('input_name', 'missing_id', 'null', 'missing_id_count') }}
    from summary

    union all
    select {{ problem_columns('input_name', 'missing_rating', 'null', 'row_count - rated_count') }}
    from summary
    where rated_count > 0

    union all
    select {{ problem_columns('input_name', 'missing_time', 'null', 'row_count - timed_count') }}
    from summary
    where timed_count > 0

    union all
    select
        {{ problem_columns(
            "'interactions'", 'repeated_pair', "users.user_id || ':' || items.item_id",
            'max(pairs.event_count) - 1'
        ) }}
    from {{ ref('bias_audit', 'stg_audit__interactions') }} as pairs
    inner join users on pairs.user_key = users.user_key
    inner join items on pairs.item_key = items.item_key
    where pairs.event_count > 1
    group by users.user_id, items.item_id

    union all
    select {{ problem_columns("'users'", 'repeated_row', 'user_id', 'count(*) - 1') }}
    from {{ ref('bias_audit', 'input_audit__users') }}
    where user_id is not null
    group by user_id

    {% for attribute in settings.attributes %}
        union all
        select
            {{ problem_columns("'users'", 'missing_attribute', text_literal(attribute ~ ' of ') ~ ' || user_id') }}
        from users
        where attribute_{{ loop.index }} = '(unknown)'
    {% endfor %}

    union all
    select {{ problem_columns("'users'", 'merged_spelling', "spelling || ' as ' || label") }}
    from attributes
    where is_respelt

    union all
    select {{ problem_columns("'items'", 'repeated_row', 'item_id', 'count(*) - 1') }}
    from {{ ref('bias_audit', 'input_audit__items') }}
    where item_id is not null
    group by item_id, category

    union all
    select {{ problem_columns("'items'", 'merged_spelling', "other_spelling || ' as ' || category") }}
    from item_categories
    where other_spelling is not null

    union all
    select {{ problem_columns("'items'", 'missing_category', 'items.item_id') }}
    from item_categories
    inner join items on item_categories.item_key = items.item_key
    where item_categories.category = '(unknown)' and items.is_in_catalog

    union all
    select {{ problem_columns("'items'", 'unknown_item', 'item_id') }}
    from items
    where not is_in_catalog

    union all
    select {{ problem_columns("'served_lists'", 'merged_spelling', "spelling || ' as ' || algorithm", 'row_count') }}
    from {{ ref('bias_audit', 'stg_audit__served_systems') }}
    where spelling != algorithm

    union all
    select
        {{ problem_columns(
            "'served_lists'", 'missing_rank_zero', 'algorithm', 'sum(rank_one_count - rank_zero_count)'
        ) }}
    from {{ ref('bias_audit', 'stg_audit__served_systems') }}
    where lowest_rank = 0
    group by algorithm

    union all
    select {{ problem_columns("'served_lists'", 'padding', "user_id || ':-1'", 'minus_one_count') }}
    from served_users
    where
        not exists (
            select 1 from items
            where items.item_id in ('-1', '-1.0')
        )

    union all
    select {{ problem_columns("'served_lists'", 'user_without_history', 'user_id') }}
    from served_users
    where user_key is null

    union all
    select {{ problem_columns("'served_lists'", 'repeated_row', 'pair', 'row_count - 1') }}
    from served

    union all
    select {{ problem_columns("'served_lists'", 'tied_rank', 'pair') }}
    from served
    where rank > given_rank

    union all
    select * from {{ ref('bias_audit', 'int_audit__left_out') }}

    union all
    select distinct {{ problem_columns("'history'", 'input_shrank', 'description', 1, 'experiment') }}
    from {{ ref('bias_audit', 'int_audit__shrinkage') }}

    union all
    select {{ problem_columns("'policy'", 'unused_acceptance', 'accepted.reason') }}
    from {{ ref('bias_audit', 'input_audit__accepted') }} as accepted
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ accepts('accepted', 'cells') }}
    where cells.experiment is null

    {% if settings.has_default_algorithms %}
        union all
        select
            {{ problem_columns(
                "'interactions'", 'rating_models_skipped', "'biased_mf, svdpp'", 2, 'experiment'
            ) }}
        from {{ ref('bias_audit', 'stg_audit__experiments') }}
        where experiment not in (
            select fits.experiment from {{ ref('bias_audit', 'int_audit__fits') }} as fits
            where fits.algorithm = 'biased_mf'
        )
    {% endif %}
),

counted as (
    select
        input_name,
        experiment,
        problem,
        cast(sum(case_count) as bigint) as problem_count,
        min({{ bytewise('example') }}) as first_example,
        max({{ bytewise('example') }}) as last_example
    from cases
    where case_count > 0
    group by input_name, experiment, problem
),

descriptions as (
    {{ problem_descriptions() }}
)

select
    counted.input_name,
    counted.experiment,
    counted.problem,
    counted.problem_count,
    descriptions.description,
    counted.first_example || coalesce('; ' || nullif(counted.last_example, counted.first_example), '')
        as examples
from counted
inner join descriptions on counted.problem = descriptions.problem

{% if runs_python(settings) %}
    union all
    select
        input_name,
        null as experiment,
        problem,
        problem_count,
        description,
        examples
    from {{ ref('bias_audit', 'input_audit__files') }}
    where problem is not null
{% endif %}
