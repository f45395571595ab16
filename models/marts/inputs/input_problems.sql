{% set settings = audit_settings() %}

with

summary as (select * from {{ ref('bias_audit', 'int_audit__input_summary') }}),

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

stated_users as (select * from {{ ref('bias_audit', 'stg_audit__users') }}),

stated_items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

served_systems as (select * from {{ ref('bias_audit', 'int_audit__served_systems') }}),

-- A list that several experiments audit is counted once.
served as (
    select distinct
        lists.served_key,
        lists.fold,
        lists.served_at,
        lists.row_count,
        lists.shares_its_rank or lists.rank > lists.given_rank as is_moved,
        users.user_id || ':' || items.item_id as pair
    from {{ ref('bias_audit', 'int_audit__served') }} as lists
    inner join users on lists.user_key = users.user_key
    inner join items on lists.item_key = items.item_key
    where lists.row_count > 1 or lists.shares_its_rank or lists.rank > lists.given_rank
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
    from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
    inner join users on pairs.user_key = users.user_key
    inner join items on pairs.item_key = items.item_key
    where pairs.event_count > 1
    group by users.user_id, items.item_id

    union all
    select {{ problem_columns("'users'", 'repeated_row', 'user_id', 'count(*) - 1') }}
    from stated_users
    where user_id is not null
    group by user_id

    {% for attribute in settings.attributes %}
        {% if attribute != 'activity' %}
            union all
            select
                {{ problem_columns("'users'", 'missing_attribute', text_literal(attribute ~ ' of ') ~ ' || user_id') }}
            from users
            where label_{{ loop.index }} = '(unknown)' and has_interactions
        {% endif %}
    {% endfor %}

    {% for name, prefix in {'users': 'attribute_', 'items': 'category_'}.items() %}
        {% for column, about in settings.columns[name].items() if about.kind == 'label' %}
            {% set label = column | replace(prefix, 'label_') %}
            union all
            select
                {{ problem_columns(
                    text_literal(name), 'merged_spelling', column ~ " || ' as ' || " ~ label,
                    'count(distinct ' ~ name[:-1] ~ '_id)'
                ) }}
            from stated_{{ name }}
            where {{ column }} != {{ label }}
            group by {{ column }}, {{ label }}
        {% endfor %}
    {% endfor %}

    union all
    select {{ problem_columns("'items'", 'repeated_row', 'item_id', 'count(*) - 1') }}
    from stated_items
    where item_id is not null
    group by {{ settings.columns['items'] | reject('==', 'title') | join(', ') }}

    {% for _ in settings.taxonomies %}
        union all
        select {{ problem_columns("'items'", 'missing_category', 'item_id') }}
        from stated_items
        where item_id is not null
        group by item_id
        having count(label_{{ loop.index }}) = 0
    {% endfor %}

    union all
    select {{ problem_columns("'items'", 'unknown_item', 'item_id') }}
    from items
    where not is_in_catalog

    union all
    select {{ problem_columns("'served_lists'", 'merged_spelling', "spelling || ' as ' || algorithm", 'row_count') }}
    from served_systems
    where spelling != algorithm

    union all
    select
        {{ problem_columns(
            "'served_lists'", 'missing_rank_zero', 'algorithm', 'max(rank_one_count - rank_zero_count)'
        ) }}
    from served_systems
    where lowest_rank = 0
    group by algorithm

    union all
    select {{ problem_columns("'served_lists'", 'ranks_as_order', 'algorithm') }}
    from served_systems
    where is_order_only and even_step > 1
    group by algorithm

    {% set padding = text_literal(settings.inputs.get('served_lists', {}).get('padding', '-1')) %}
    union all
    select
        {{ problem_columns(
            "'served_lists'", 'padding', 'served_systems.padding_example',
            'case when items.item_id is null then served_systems.padding_id_count'
                ~ ' else served_systems.unscored_padding_count end'
        ) }}
    from served_systems
    left join items on items.item_id = {{ padding }}
    where items.item_id is null or items.is_also_padding

    union all
    select {{ problem_columns("'served_lists'", 'user_without_history', 'user_id') }}
    from users
    where not has_interactions

    union all
    select {{ problem_columns("'served_lists'", 'repeated_row', 'pair', 'row_count - 1') }}
    from served

    union all
    select {{ problem_columns("'served_lists'", 'tied_rank', 'pair') }}
    from served
    where is_moved

    union all
    select * from {{ ref('bias_audit', 'int_audit__left_out') }}

    union all
    select distinct {{ problem_columns("'history'", 'input_shrank', 'description', 1, 'experiment') }}
    from {{ ref('bias_audit', 'int_audit__shrinkage') }}

    union all
    select {{ problem_columns("'history'", 'measure_changed', 'algorithm', 1, 'experiment') }}
    from {{ ref('bias_audit', 'int_audit__previous_cells') }}
    where is_open and is_from_previous_run and not is_same_measure

    {% if stored_state().is_restored %}
        union all
        select {{ problem_columns("'history'", 'history_restored', 'null') }}
    {% endif %}

    {% if settings.has_default_algorithms %}
        union all
        select
            {{ problem_columns(
                "'interactions'", 'rating_models_skipped', "'biased_mf, svdpp'", 2, 'experiment'
            ) }}
        from {{ ref('bias_audit', 'int_audit__experiments') }}
        where experiment not in (
            select systems.experiment from {{ ref('bias_audit', 'int_audit__systems') }} as systems
            where systems.algorithm = 'biased_mf'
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

unused_entries as (
    select
        accepted.reason,
        concat_ws(
            ', ',
            'experiment ' || accepted.experiment,
            'algorithm ' || accepted.algorithm,
            'group_attribute ' || accepted.group_attribute,
            'user_group ' || accepted.user_group,
            'category ' || accepted.category
        ) || ' (' || accepted.reason || ')' as entry
    from {{ ref('bias_audit', 'stg_audit__accepted') }} as accepted
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ accepts('accepted', 'cells') }}
    where cells.experiment is null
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

union all
select
    'policy' as input_name,
    null as experiment,
    'unused_acceptance' as problem,
    count(*) as problem_count,
    'acceptances match nothing that was measured, so check their spelling: '
    || substring({{ joined_names('entry') }}, 1, 600) as description,
    min({{ bytewise('reason') }})
    || coalesce('; ' || nullif(max({{ bytewise('reason') }}), min({{ bytewise('reason') }})), '') as examples
from unused_entries
having count(*) > 0

{% if runs_python() %}
    union all
    select
        input_name,
        null as experiment,
        problem,
        problem_count,
        description,
        examples
    from {{ ref('bias_audit', 'stg_audit__files') }}
    where problem is not null
{% endif %}
