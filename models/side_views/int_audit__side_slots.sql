{{ config(materialized='view') }}

-- The lists of each side view. `emphasis` multiplies what a slot counts, and a slice has segments of its own.
{% set columns = 'view_key, experiment_key, history_key, user_key, served_at, context_key, rank, item_key, score' %}

with

searched as (select * from {{ ref('bias_audit', 'int_audit__searched_views') }}),

readings as (
    select
        views.view_key,
        views.experiment_key,
        cast(lists.history_key + case when views.has_own_history then views.key_offset else 0 end as integer)
            as history_key,
        lists.user_key,
        lists.served_at,
        lists.context_key,
        lists.rank,
        lists.item_key,
        lists.score,
        case when views.reading = 'top_slots' then {{ log_weight('lists.rank') }} else 1 end as emphasis,
        views.reading = 'reversed_scores' as is_reversed
    from {{ ref('bias_audit', 'int_audit__side_lists') }} as lists
    inner join {{ ref('bias_audit', 'int_audit__side_views') }} as views on lists.view_key = views.main_view_key
    where (lists.is_among_first or views.guards_a_pass) and (lists.is_shown or views.reading = 'reversed_scores')
)

select {{ columns }}, emphasis, cast(null as integer) as segment_key
from readings
where not is_reversed

union all
select
    view_key,
    experiment_key,
    history_key,
    user_key,
    served_at,
    context_key,
    cast(row_number() over (
        partition by view_key, user_key, served_at, context_key order by score is null asc, rank desc
    ) as integer) as rank,
    item_key,
    score,
    emphasis,
    null as segment_key
from readings
where is_reversed

{% for model, condition in [
    ('side_lists', 'cast(lists.served_at as date) = searched.served_on'),
    ('side_lists', 'searched.user_attribute_count = 2'),
    ('side_labels', same(['first_attribute', 'first_label'], 'lists', 'searched')
        ~ ' and lists.second_attribute is not distinct from searched.second_attribute'
        ~ ' and lists.second_label is not distinct from searched.second_label'),
] %}
    union all
    select
        searched.view_key,
        searched.experiment_key,
        lists.history_key,
        lists.user_key,
        lists.served_at,
        -- Days are cut as their whole view is, and slices are not.
        case when searched.served_on is null then 0 else lists.context_key end as context_key,
        lists.rank,
        lists.item_key,
        null as score,
        1 as emphasis,
        {{ searched_segment('lists.search_key', 'searched.user_attribute_count') }} as segment_key
    from {{ ref('bias_audit', 'int_audit__' ~ model) }} as lists
    inner join searched on lists.view_key = searched.main_view_key and {{ condition }}
{% endfor %}
