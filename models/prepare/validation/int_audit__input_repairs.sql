{{ config(materialized='view') }}

-- What was dropped, merged or assumed in reading the inputs: one row per case, with how many rows it stands for.
{% set settings = audit_settings() %}

with

summary as (select * from {{ ref('bias_audit', 'int_audit__input_summary') }}),

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

stated_users as (select * from {{ ref('bias_audit', 'stg_audit__users') }}),

stated_items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

served_views as (select * from {{ ref('bias_audit', 'int_audit__served_views') }}),

-- Lists that several experiments audit are counted once.
served_algorithms as (
    select * from served_views
    where named_experiment != '' or experiment_key = 1
),

served as (
    select distinct
        served_views.algorithm,
        lower(served_views.named_experiment) as named_experiment,
        lists.fold,
        lists.served_at,
        lists.context_key,
        lists.row_count,
        lists.shares_its_rank or lists.rank > lists.given_rank as is_moved,
        users.user_id || ':' || items.item_id as pair
    from {{ ref('bias_audit', 'int_audit__served') }} as lists
    inner join served_views on lists.view_key = served_views.view_key
    inner join users on lists.user_key = users.user_key
    inner join items on lists.item_key = items.item_key
    where lists.row_count > 1 or lists.shares_its_rank or lists.rank > lists.given_rank
)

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

{% if 'test_count' in settings.pair_columns %}
    union all
    select distinct {{ problem_columns("'interactions'", 'pair_in_both_sets', "users.user_id || ':' || items.item_id") }}
    from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
    inner join users on pairs.user_key = users.user_key
    inner join items on pairs.item_key = items.item_key
    where pairs.test_count between 1 and pairs.event_count - 1
{% endif %}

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
        where label_{{ loop.index }} = '(unknown)' and {{ 'true' if settings.has_fixed_shares else 'has_interactions' }}
    {% endif %}
{% endfor %}

union all
select {{ problem_columns('input_name', 'column_not_searched', 'name') }}
from {{ ref('bias_audit', 'stg_audit__columns') }}
where not is_attribute and place is null and input_name != 'users'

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

    -- A number such as -1 or 999, far from all the others, is likely a code for "not given".
    {% for column, about in settings.columns[name].items() if about.kind == 'number' %}
        {% set is_code = column ~ ' in (-9999, -999, -99, -9, -1, 999, 9999, 99999)' %}
        union all
        select
            {{ problem_columns(
                text_literal(name), 'odd_number', text_literal(about.name ~ ' ') ~ ' || cast(' ~ column ~ ' as bigint)',
                'count(distinct ' ~ name[:-1] ~ '_id)'
            ) }}
        from stated_{{ name }}
        cross join (
            select
                min({{ column }}) as lowest,
                max({{ column }}) as highest
            from stated_{{ name }}
            where not {{ is_code }}
        ) as others
        where {{ is_code }} and case when {{ column }} < 0 then lowest >= 0 else {{ column }} > 2 * highest end
        group by {{ column }}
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
where not is_in_catalog and unmatched_as is null

union all
select {{ problem_columns("'served_lists'", 'merged_spelling', "spelling || ' as ' || algorithm", 'row_count') }}
from served_algorithms
where spelling != algorithm

union all
select
    {{ problem_columns(
        "'served_lists'", 'missing_rank_zero', 'algorithm', 'max(rank_one_count - rank_zero_count)'
    ) }}
from served_algorithms
where lowest_rank = 0
group by algorithm

union all
select {{ problem_columns("'served_lists'", 'ranks_as_order', 'algorithm') }}
from served_algorithms
where is_order_only and even_step > 1
group by algorithm

{% set padding = text_literal(settings.inputs.get('served_lists', {}).get('padding', '-1')) %}
union all
select
    {{ problem_columns(
        "'served_lists'", 'padding', 'served_algorithms.padding_example',
        'case when items.item_id is null then served_algorithms.padding_id_count'
            ~ ' else served_algorithms.unscored_padding_count end'
    ) }}
from served_algorithms
left join items on items.item_id = {{ padding }}
where items.item_id is null or items.is_also_padding

union all
select {{ problem_columns("'served_lists'", 'padding', "'a score of -3.4e38'", 'masked_count') }}
from served_algorithms

union all
select {{ problem_columns("'served_lists'", 'unmatched_title', 'title', 'slot_count') }}
from ({{ matched_titles() }}) as titles
where outcome in ('invented', 'ambiguous')

union all
select {{ problem_columns("'served_lists'", 'user_without_history', 'user_id') }}
from users
where not has_interactions and {{ 'history' in settings.experiments.values() | map(attribute='yardstick') }}

union all
select {{ problem_columns("'items'", 'dates_not_used', 'items.item_id') }}
from items
inner join {{ ref('bias_audit', 'int_audit__item_dates') }} as dates on items.item_key = dates.item_key
where not dates.has_timed_lists
group by items.item_id

union all
select {{ problem_columns("'served_lists'", 'repeated_row', 'pair', 'row_count - 1') }}
from served

union all
select {{ problem_columns("'served_lists'", 'tied_rank', 'pair') }}
from served
where is_moved
