{# Looks at all the rows of 200 users' lists, each with a row for each column that is looked at. #}

{# What each column makes of the rows that are one list so far. The first row is for no column. A `block` arrives in
   one piece, and a `slice` is one piece in order of score. #}
{% macro measured_parts(lists, columns) %}
    {% set found = lists.found %}
    {% set is_whole_list = found.item_id.is_array %}
    with

    {{ sampled_values(lists, [{'sql': "''"}] + columns, {
        'slot': as_text("''" if is_whole_list else found.get('rank', found.item_id).sql),
        'item': as_text("''" if is_whole_list else found.item_id.sql),
    }) }},

    placed as (
        select
            *,
            row_number() over (partition by place, list order by arrival) as by_arrival,
            row_number() over (partition by place, list order by score, item) as by_score
        from sampled_values
    ),

    parts as (
        select
            place, given, min(person) as person, count(*) as size, count(slot) - count(distinct slot) as repeat_count,
            max(count(*)) over (partition by place) as largest_size,
            max(by_arrival) - min(by_arrival) + 1 = count(*) as is_block,
            max(by_score) - min(by_score) + 1 = count(*) as is_slice
        from placed
        group by place, list, given
    ),

    of_items as (
        select place, count(distinct item) as item_count, count(*) as pair_count
        from (select distinct place, item, given from sampled_values where item is not null) as pairs
        group by place
    )

    select
        parts.place, count(*) as part_count, sum(size) as row_count, sum(repeat_count) as repeat_count,
        max(size) as largest_size, {{ count_if('size = largest_size') }} as full_count,
        {{ count_if('is_block') }} as block_count, {{ count_if('is_slice') }} as slice_count,
        count(distinct given) as value_count, count(distinct person || chr(31) || given) as owned_count,
        count(distinct person) as user_count, min(item_count) as item_count, min(pair_count) as pair_count
    from parts
    left join of_items on parts.place = of_items.place
    group by parts.place
    order by parts.place
{% endmacro %}


{# How each column's numbers go within the lists. A `run` is 1 to n or 0 to n-1, though 0 and 1 alone are a flag. `small`
   numbers are like a run with gaps. Rises and falls are as the rows arrive. #}
{% macro measured_runs(lists, columns) %}
    with

    {{ sampled_values(lists, columns, {}) }},

    numbers as (
        select
            place, list, number, score,
            lag(score) over (partition by place, list order by number) as earlier_score,
            lag(number) over (partition by place, list order by arrival) as earlier_number
        from (select *, {{ lenient_number('given') }} as number from sampled_values) as given_numbers
    ),

    each_list as (
        select
            place, count(*) as size, min(number) as lowest, max(number) as highest,
            {{ count_if('number = floor(number)') }} = count(*) and count(distinct number) = count(*) and count(*) > 1 as is_whole,
            {{ count_if('score > earlier_score') }} as disagreement_count,
            {{ count_if('number > earlier_number') }} as rise_count,
            {{ count_if('number < earlier_number') }} as fall_count
        from numbers
        group by place, list
    )

    {% set is_run = 'is_whole and highest - lowest + 1 = size and (lowest = 1 or lowest = 0 and size > 2)' %}
    select
        place, max(size) as longest_size, {{ count_if('size > 1') }} as list_count,
        {{ count_if(is_run) }} as run_count, min(case when {{ is_run }} then lowest end) as lowest,
        {{ count_if('is_whole and lowest >= 0 and highest <= 2 * size') }} as small_count,
        sum(disagreement_count) as disagreement_count, sum(rise_count) as rise_count, sum(fall_count) as fall_count
    from each_list
    group by place
    order by place
{% endmacro %}


{# The CTE `sampled_values`, with each row once for each of `columns`. Its `place` counts those, and `given` is the value.
   An array's elements are rows. Ranks that are mixed are refused later anyway, so there the first users will do. Without
   ranks, it takes those with the most rows. #}
{% macro sampled_values(lists, columns, others) %}
    {%- set relation, user, score = lists.input.relation, lists.found.user_id.sql, lists.found.score -%}
    {%- set kept = others | list + ['person', 'list', 'score'] -%}
    sampled_rows as (
        select
            {%- for column in columns %}
            {{ column.sql }} as given_{{ loop.index0 }},
            {%- endfor %}
            {%- for name, sql in others.items() %}
            {{ sql }} as {{ name }},
            {%- endfor %}
            {{ lenient_number(as_text(score.sql)) if score and not score.is_array else as_float('null') }} as score,
            {{ as_text(user) }} as person,
            concat_ws(chr(31){% for key in lists['keys'] %}, coalesce({{ as_text(key.sql) }}, ''){% endfor %}) as list,
            row_number() over (order by 0 * 0) as arrival
        from {{ relation }}
        where {{ user }} in (
            select {{ user }}
            from {{ first_rows(lists.input, 20000) if lists.is_ranked else relation }}
            group by 1
            order by count(*) desc, 1
            limit 200
        )
    ),

    sampled_values as (
        {%- for column in columns %}
        {{ 'union all' if not loop.first }}
        select
            {{ loop.index0 }} as place, coalesce({{ as_text('given_%d' % loop.index0) }}, '') as given, {{ kept | join(', ') }},
            {{ '100000 * arrival + elements.place' if column.is_array else 'arrival' }} as arrival
        from {{ '(' ~ one_row_per_element('sampled_rows', ['given_0'], kept + ['arrival']) ~ ') as elements' if column.is_array else 'sampled_rows' }}
        {%- endfor %}
    )
{%- endmacro %}


{# Null for what is no number. Staging reads the column itself with more care. #}
{% macro lenient_number(text) -%}
    {%- set plain = 'replace(trim(' ~ text ~ "), ',', '.')" -%}
    case when {{ matches(plain, plain_number()) }} then {{ as_float(plain) }} end
{%- endmacro %}
