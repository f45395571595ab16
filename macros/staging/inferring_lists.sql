{# Which rows make one list, and in which order. Each look reads all the rows of 200 users. #}

{% macro infer_lists(input, found, labels, spare, settings) %}
    {% if not spare and found.rank and not found.rank.is_array %}
        {{ return({}) }}
    {% endif %}
    {% set found = dict(found) %}
    {% for ours, about in found.items() %}
        {% do found.update({ours: dict(about)}) %}
    {% endfor %}
    {% do read_text_lists(input, found) if found.item_id.type == 'text' and not found.item_id.is_array %}
    {% if found.user_id.is_array %}
        {{ return({}) }}
    {% endif %}
    {% set keys = [] %}
    {% for ours in ['user_id', 'algorithm', 'served_at', 'experiment', 'fold', 'list_id'] if ours in found and not found[ours].is_array %}
        {% do keys.append(found[ours]) %}
    {% endfor %}
    {% for name in labels if not input.columns[name].is_array %}
        {% do keys.append(input.columns[name]) %}
    {% endfor %}
    {% set lists = {
        'input': input, 'found': found, 'keys': keys, 'inferred': {},
        'spare': spare.values() | rejectattr('is_array') | list,
        'length': settings.experiments.values() | map(attribute='list_length') | min,
    } %}
    {% do infer_parts(lists, time_columns(input, spare) | rejectattr('is_array') | list) if lists.spare %}
    {% do infer_order(lists) %}
    {{ return(lists.inferred) }}
{% endmacro %}


{# The time of a list, and what else tells one user's lists apart. #}
{% macro infer_parts(lists, times) %}
    {% set input, found = lists.input, lists.found %}
    {% set looked = namespace(parts=parts_by(lists, lists.spare)) %}
    {% set own = [] %}
    {% for column in times if is_open(input, found, 'served_at') %}
        {% set about = looked.parts[column.name] %}
        {% do own.append(dict(column, varies=about.varies)) if about.parts_lists or not about.is_of_items %}
    {% endfor %}
    {% set own = own | selectattr('varies') | list or own %}
    {% do ask_which(input, 'served_at', own | map(attribute='name') | list, 'has times in', 'when each list was served') if own[1:] %}
    {% for column in own %}
        {% do lists.inferred.update(served_at=column.name) or lists['keys'].append(column) %}
        {% do lists.update(spare=lists.spare | rejectattr('name', '==', column.name) | list) %}
        {% set looked.parts = parts_by(lists, lists.spare) if column.varies else looked.parts %}
    {% endfor %}

    {% set parting = looked.parts.values() | selectattr('parts_lists') | selectattr('is_gathering') | list
        if is_open(input, found, 'list_id') else [] %}
    {% for about in (parting | selectattr('is_of_one_user') | sort(attribute='part_count', reverse=true))[:1] %}
        {% do lists.inferred.update(list_id=about.name) or lists['keys'].append(input.columns[about.name]) %}
    {% else %}
        {% set names = parting | map(attribute='name') | list %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', several lists of a user seem to be mixed, and ' ~ quoted_names(names, 'or')
            ~ ' would part them. Does it name the system that made each? ' ~ map_column(input.name, 'algorithm')
            ~ '. If it names a surface, add it to groups. If it only counts the lists, map it as list_id. '
            ~ 'If the rows are one list, map list_id to "".'
        ) if names %}
    {% endfor %}
{% endmacro %}


{# How each column would part the rows that are one list so far, by its name. #}
{% macro parts_by(lists, columns) %}
    {% set found = lists.found %}
    {% set is_whole_list = found.item_id.is_array %}
    {% set is_ranked = is_whole_list or 'rank' in found %}
    {% set sql %}
        with

        {{ sampled_values(lists, [{'sql': "''"}] + columns, {
            'slot': "''" if is_whole_list else as_text(found.get('rank', found.item_id).sql),
            'item': "''" if is_whole_list else as_text(found.item_id.sql),
        }) }},

        parts as (
            select
                place, given, min(person) as person, count(*) as size, count(slot) - count(distinct slot) as repeat_count,
                max(count(*)) over (partition by place) as largest_size
            from sampled_values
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
            count(distinct given) as value_count, count(distinct person || chr(31) || given) as owned_count,
            count(distinct person) as user_count, min(item_count) as item_count, min(pair_count) as pair_count
        from parts
        left join of_items on parts.place = of_items.place
        group by parts.place
        order by parts.place
    {% endset %}
    {% set rows, parts = run_query(sql) | list, {} %}
    {% for column in columns %}
        {% do parts.update({column.name: {'name': column.name}}) %}
    {% endfor %}
    {% for row in rows[1:] %}
        {% set merged = rows[0] %}
        {% set is_of_items = not is_whole_list and row.value_count > 1 and row.pair_count == row.item_count
            and 10 * (row.item_count or 0) < 9 * row.row_count %}
        {% set is_of_one_user = row.owned_count == row.value_count and row.user_count > 1 %}
        {# Ranks, or else items, recur among the merged rows and no longer within a part. #}
        {% set ends_repeats = (4 if is_ranked else 50) * merged.repeat_count > merged.row_count and 20 * row.repeat_count < merged.repeat_count %}
        {% set is_even = row.largest_size > 2 and 10 * row.full_count >= 9 * row.part_count and not is_of_items %}
        {% do parts[columns[loop.index0].name].update(
            varies=row.part_count > merged.part_count, part_count=row.part_count, is_of_items=is_of_items,
            is_of_one_user=is_of_one_user, is_gathering=is_whole_list or row.row_count >= 2 * row.part_count,
            parts_lists=row.part_count > merged.part_count
                and (ends_repeats or not is_ranked and merged.largest_size > lists.length and (is_even or is_of_one_user))
        ) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{# Where no ranks are given: a column that runs from 1 to n in the lists, or else the scores. #}
{% macro infer_order(lists) %}
    {% set input, found = lists.input, lists.found %}
    {% set score = found.score %}
    {% if found.item_id.is_array %}
        {# A list's own order is its ranks, unless it is a dict of numbers, which comes with no ranks filled in. #}
        {% if not (score and score.is_array and found.rank and found.rank.is_array) or has_rows(
            '(select * from ' ~ input.relation ~ ' limit 200) as first_rows', element_at(found.rank.sql, 1) ~ ' is not null'
        ) %}
            {{ return(none) }}
        {% endif %}
    {% elif 'rank' in found %}
        {{ return(none) }}
    {% endif %}
    {% set columns = [score] if score else [] %}
    {% for column in lists.spare if column.first_values and not found.item_id.is_array and is_open(input, found, 'rank') %}
        {% do columns.append(column) if modules.re.fullmatch('[0-9 ]*', column.first_values | join(' ')) %}
    {% endfor %}
    {% if input.entry.columns.get('score') or not columns %}
        {{ return(none) }}
    {% endif %}

    {% set runs = runs_of(lists, columns) %}
    {% set others = [] %}
    {# Numbers that count down as the rows arrive may be points. Beside scores, a list or two prove nothing. #}
    {% for run in runs[1 if score else 0:]
        if run.is_ranks and (run.run_count > 2 if score else arrival_order(lists, input.columns[run.name]) != 'falling') %}
        {% do others.append(run) %}
    {% endfor %}
    {% set agreeing = others | rejectattr('disagreement_count') | list %}
    {% set is_cut = runs and runs[0].longest_size > lists.length %}
    {% if others and (score and not agreeing or not score and others[1:]) %}
        {% do ask_which(input, 'rank', others | map(attribute='name') | list,
            'has ' ~ ('scores, and another order in' if score else 'ranks in'), 'where each item was shown') %}
    {% elif others %}
        {% do lists.inferred.update(rank=agreeing[0].name) %}
    {% elif score and runs %}
        {% set arrival = arrival_order(lists, score) %}
        {% set is_ranks = runs[0].is_ranks and arrival != 'falling' %}
        {% if is_ranks and runs[0].is_from_one and (score.is_array or 'score' not in fold_name(score.name)) %}
            {% do lists.inferred.update(rank=score.name) %}
        {% elif is_cut and (is_ranks or arrival == 'rising') %}
            {% do exceptions.raise_compiler_error(
                'In ' ~ input.label ~ ', "' ~ score.name | trim ~ '" ' ~ (
                    'counts the places of each list, as ranks do' if is_ranks else 'rises down each list, as a distance does'
                ) ~ ', and lists are cut to ' ~ lists.length ~ '. Is the lowest number the top of a list? '
                ~ map_column(input.name, 'rank') | replace('NAME', tojson(score.name | trim))
                ~ '. If the highest is, map it as score.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# For each column: whether it runs 1 to n, or 0 to n-1, in nine lists of ten, and how often that order goes against the
   scores. A column of 0 and 1 in lists of two is no rank. #}
{% macro runs_of(lists, columns) %}
    {% set sql %}
        with

        {{ sampled_values(lists, columns, {'score': as_text(lists.found.score.sql if lists.found.score else 'null')}, true) }},

        numbers as (
            select place, list, {{ lenient_number('given') }} as number, {{ lenient_number('score') }} as score
            from sampled_values
        ),

        each_list as (
            select
                place,
                count(*) as size,
                min(number) as lowest,
                {{ count_if('score > earlier_score') }} as disagreement_count,
                {{ count_if('number = floor(number)') }} = count(*) and count(distinct number) = count(*)
                and max(number) - min(number) + 1 = count(*)
                and (min(number) = 1 or min(number) = 0 and count(*) > 2) as is_run
            from (
                select *, lag(score) over (partition by place, list order by number) as earlier_score from numbers
            ) as ordered
            group by place, list
        )

        select
            place, max(size) as longest_size, min(case when is_run then lowest end) as lowest, sum(disagreement_count) as disagreement_count,
            {{ count_if('size > 1 and is_run') }} as run_count, {{ count_if('size > 1') }} as list_count
        from each_list
        group by place
        order by place
    {% endset %}
    {% set runs = [] %}
    {% for row in run_query(sql) %}
        {% do runs.append({
            'name': columns[loop.index0].name, 'longest_size': row.longest_size, 'disagreement_count': row.disagreement_count,
            'is_ranks': row.run_count > 0 and 10 * row.run_count >= 9 * row.list_count, 'is_from_one': row.lowest == 1,
            'run_count': row.run_count,
        }) %}
    {% endfor %}
    {{ return(runs) }}
{% endmacro %}


{# `rising` or `falling`, if a column's first rows nearly always go that way within a list. #}
{% macro arrival_order(lists, score) %}
    {% set sql %}
        with

        first_rows as (
            select {{ list_of(lists) }} as list, {{ score.sql }} as score, row_number() over (order by 0 * 0) as arrival
            from (select * from {{ lists.input.relation }} limit {{ 100 if score.is_array else 2000 }}) as given
        ),

        slots as (
            {{ one_row_per_element('first_rows', ['score'], ['list', 'arrival']) if score.is_array
                else 'select *, 0 as place from first_rows' }}
        ),

        steps as (
            select score, lag(score) over (partition by list order by arrival, place) as earlier_score
            from (select list, arrival, place, {{ lenient_number(as_text('score')) }} as score from slots) as numbers
        )

        select {{ count_if('score > earlier_score') }} as rise_count, {{ count_if('score < earlier_score') }} as fall_count
        from steps
    {% endset %}
    {% set seen = run_query(sql)[0] %}
    {% set rises, falls = seen.rise_count or 0, seen.fall_count or 0 %}
    {{ return('rising' if rises >= 10 and rises > 9 * falls else 'falling' if falls > 9 * rises else none) }}
{% endmacro %}


{# The CTE `sampled_values`: the rows of 200 users, once for each of `columns`. Its `place` counts those, `given` is its
   value, and `others` are further columns. With `unfolds`, an array's elements are rows. #}
{% macro sampled_values(lists, columns, others, unfolds=false) %}
    {%- set relation, user = lists.input.relation, lists.found.user_id.sql -%}
    {%- set is_array = unfolds and columns[0].is_array -%}
    sampled_rows as (
        select
            {%- for column in columns %}
            {{ column.sql }} as given_{{ loop.index0 }},
            {%- endfor %}
            {%- for name, sql in others.items() %}
            {{ as_text('null') if is_array else sql }} as {{ name }},
            {%- endfor %}
            {{ as_text(user) }} as person,
            {{ list_of(lists) }} as list
        from {{ relation }}
        where {{ user }} in (
            select distinct {{ user }} from (select * from {{ relation }} limit 20000) as first_rows order by 1 limit 200
        )
    ),

    sampled_values as (
        {%- set kept = others | list + ['person', 'list'] %}
        {%- for column in columns %}
        {{ 'union all' if not loop.first }}
        select {{ loop.index0 }} as place, coalesce({{ as_text('given_%d' % loop.index0) }}, '') as given, {{ kept | join(', ') }}
        from {{ '(' ~ one_row_per_element('sampled_rows', ['given_0'], kept) ~ ') as elements' if is_array else 'sampled_rows' }}
        {%- endfor %}
    )
{%- endmacro %}


{% macro list_of(lists) -%}
    concat_ws(chr(31){% for key in lists['keys'] %}, coalesce({{ as_text(key.sql) }}, ''){% endfor %})
{%- endmacro %}


{# Null for what is no number. Staging reads the column itself with more care. #}
{% macro lenient_number(text) -%}
    {%- set plain = 'replace(trim(' ~ text ~ "), ',', '.')" -%}
    case when {{ matches(plain, plain_number()) }} then {{ as_float(plain) }} end
{%- endmacro %}
