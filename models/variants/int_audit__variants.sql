-- A variant is an algorithm's lists read in another way, or a part of them. That algorithm's view is its parent.
-- A reference point is lists that no algorithm made, and has no parent.
{% set parts = ['first_attribute', 'first_label', 'second_attribute', 'second_label'] %}

with

algorithms as (
    select * from {{ ref('bias_audit', 'int_audit__views') }}
    where kind in ('served', 'trained')
),

served as (
    select
        served.view_key,
        max(served.rank) > 1 and count(coalesce(served.given_rank, served.score)) > 0 as has_order,
        count(served.given_rank) = 0 and count(served.score) > 0 and count(distinct served.fold) < 2
        and max(served.rank) > max(experiments.list_length) as is_cut_by_score
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on served.experiment_key = experiments.experiment_key
    group by served.view_key
),

of_whole_lists as (
    select
        readings.kind,
        readings.place,
        algorithms.view_key
    from algorithms
    inner join {{ ref('bias_audit', 'int_audit__readings') }} as readings
        on algorithms.experiment_key = readings.experiment_key
    left join served on algorithms.view_key = served.view_key
    where
        case readings.kind
            when 'top_slots' then algorithms.kind = 'trained' or served.has_order
            when 'reversed_scores' then served.is_cut_by_score
            else algorithms.kind = 'trained' or served.view_key is not null
        end

    -- Every user counted once, which shows whether a few decide a verdict.
    union all
    select
        'equal_weight' as kind,
        0 as place,
        view_key
    from algorithms
),

variants as (
    select
        *,
        0 as place
    from {{ ref('bias_audit', 'int_audit__searched_views') }}
    union all
    select
        kind,
        view_key as parent_key,
        null as served_on,
        {% for part in parts %}
            null as {{ part }},
        {% endfor %}
        null as user_attribute_count,
        place
    from of_whole_lists
),

with_references as (
    select
        variants.*,
        algorithms.experiment_key,
        algorithms.replicate_count,
        algorithms.has_several_histories
    from variants
    inner join algorithms on variants.parent_key = algorithms.view_key

    union all
    select
        kinds.kind,
        null as parent_key,
        null as served_on,
        {% for part in parts %}
            null as {{ part }},
        {% endfor %}
        null as user_attribute_count,
        0 as place,
        experiments.experiment_key,
        1 as replicate_count,
        false as has_several_histories
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    cross join (values ('own_choices'), ('most_popular')) as kinds (kind)
)

select
    {{ next_number(
        (['experiment_key', 'parent_key', 'kind', 'place', 'served_on'] + parts) | join(', '), [ref('bias_audit', 'int_audit__views')]
    ) }} as view_key,
    with_references.*
from with_references
