{# Which rows make one list, and in which order. The looks that it goes by are in list_looks.sql. #}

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
        'is_ranked': not is_placeholder(input, found.rank) if found.rank else found.item_id.is_array,
        'length': settings.experiments.values() | map(attribute='list_length') | min,
    } %}
    {% do infer_parts(lists, time_columns(input, spare) | rejectattr('is_array') | list) if lists.spare %}
    {% do infer_order(lists) if not lists.is_ranked %}
    {{ return(lists.inferred) }}
{% endmacro %}


{# A dict of numbers comes with empty ranks, so that its own order does not count. #}
{% macro is_placeholder(input, rank) %}
    {{ return(rank.is_array and not has_rows(first_rows(input, 200), element_at(rank.sql, 1) ~ ' is not null')) }}
{% endmacro %}


{# The time of a list, and what else tells one user's lists apart. #}
{% macro infer_parts(lists, times) %}
    {% set input, found = lists.input, lists.found %}
    {% set looked, own = namespace(parts=parts_by(lists, lists.spare)), [] %}
    {% set has_other_parts = looked.parts.values() | selectattr('parts_lists') | selectattr('is_gathering') | list %}
    {% for column in times if is_open(input, found, 'served_at') %}
        {% set about = looked.parts[column.name] %}
        {# Without ranks, a time for each row or each screenful would break a list up. #}
        {% set breaks_lists = about.varies and (about.is_slices or has_other_parts and not (lists.is_ranked or about.is_gathering)) %}
        {# One time for each user may be when they joined, and those lie further apart than the days of a log. #}
        {% do own.append(dict(column, varies=about.varies)) if not breaks_lists and (about.parts_lists
            or not about.is_of_items and (about.varies or months_spanned(column.first_values) <= 3)) %}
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
    {% for about in (parting | selectattr('is_list_id') | sort(attribute='part_count', reverse=true))[:1] %}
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
    {% set is_whole_list, parts = lists.found.item_id.is_array, {} %}
    {% set is_ranked = lists.is_ranked or is_whole_list %}
    {% set rows = run_query(measured_parts(lists, columns)) | list %}
    {% for column in columns %}
        {% do parts.update({column.name: {'name': column.name}}) %}
    {% endfor %}
    {% for row in rows[1:] %}
        {% set merged = rows[0] %}
        {% set is_of_items = not is_whole_list and row.value_count > 1 and row.pair_count == row.item_count
            and 10 * (row.item_count or 0) < 9 * row.row_count %}
        {% set is_of_one_user = row.owned_count == row.value_count and row.user_count > 1 %}
        {% set is_gathering = is_whole_list or row.row_count >= 2 * row.part_count %}
        {% set is_short = row.largest_size < lists.length %}
        {# Ranks, or else items, recur among the merged rows and no longer within a part. #}
        {% set ends_repeats = (4 if is_ranked else 50) * merged.repeat_count > merged.row_count
            and 20 * row.repeat_count < merged.repeat_count %}
        {# The parts are stretches of one order of scores, as the pages of a list are. #}
        {% set is_slices = not (is_ranked or ends_repeats) and is_short and is_gathering and 10 * row.slice_count >= 9 * row.part_count %}
        {% set is_like_lists = is_of_one_user or row.largest_size > 2 and not is_of_items
            and 10 * [row.full_count, row.block_count] | max >= 9 * row.part_count %}
        {% do parts[columns[loop.index0].name].update(
            varies=row.part_count > merged.part_count, part_count=row.part_count, is_of_items=is_of_items, is_slices=is_slices,
            is_list_id=is_of_one_user and (ends_repeats or not is_short), is_gathering=is_gathering,
            parts_lists=row.part_count > merged.part_count
                and (ends_repeats or not (is_ranked or is_slices) and merged.largest_size > lists.length and is_like_lists)
        ) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{# Where no ranks are given: a column that runs from 1 to n in the lists, or else the scores. #}
{% macro infer_order(lists) %}
    {% set input, found, score = lists.input, lists.found, lists.found.score %}
    {% set columns = [score] if score else [] %}
    {% for column in lists.spare if column.first_values and not found.item_id.is_array and is_open(input, found, 'rank') %}
        {% set is_index = modules.re.fullmatch('column1|unnamed0|index', fold_name(column.name)) %}
        {% do columns.append(column) if modules.re.fullmatch('[0-9 ]*', column.first_values | join(' ')) and not (score and is_index) %}
    {% endfor %}
    {% set runs, others = [], [] %}
    {% for row in (run_query(measured_runs(lists, columns)) if columns and not input.entry.columns.get('score') else []) %}
        {% set run = {
            'name': columns[loop.index0].name, 'row': row, 'is_ranks': row.run_count > 0 and 10 * row.run_count >= 9 * row.list_count,
            'is_falling': row.fall_count > 9 * row.rise_count,
        } %}
        {% do runs.append(run) %}
        {# Numbers that count down as the rows arrive may be points. Beside scores, a list or two prove nothing. #}
        {% do others.append(run) if run.is_ranks and (not loop.first and row.run_count > 2 if score else not run.is_falling) %}
    {% endfor %}

    {% set agreeing = others | rejectattr('row.disagreement_count') | list %}
    {% if others and (score and not agreeing or not score and others[1:]) %}
        {% do ask_which(input, 'rank', others | map(attribute='name') | list,
            'has ' ~ ('scores, and another order in' if score else 'ranks in'), 'where each item was shown') %}
    {% elif others %}
        {% do lists.inferred.update(rank=agreeing[0].name) %}
    {% elif score and runs %}
        {% set run, row = runs[0], runs[0].row %}
        {% set is_named = not score.is_array and 'score' in fold_name(score.name) %}
        {% set is_from_one = run.is_ranks and row.lowest == 1 %}
        {% set is_small = row.small_count > 0 and 10 * row.small_count >= 9 * row.list_count %}
        {% set is_like_ranks = is_from_one and not (is_named and run.is_falling) or is_small and not (is_named or run.is_falling) %}
        {% if is_from_one and not (is_named or run.is_falling) %}
            {% do lists.inferred.update(rank=score.name) %}
        {% elif row.longest_size > lists.length and (is_like_ranks or row.rise_count >= 10 and row.rise_count > 9 * row.fall_count) %}
            {% do exceptions.raise_compiler_error(
                'In ' ~ input.label ~ ', "' ~ score.name | trim ~ '" ' ~ (
                    'counts the places of each list, as ranks do' if is_like_ranks else 'rises down each list, as a distance does'
                ) ~ ', and lists are cut to ' ~ lists.length ~ '. Is the lowest number the top of a list? '
                ~ map_column(input.name, 'rank') | replace('NAME', tojson(score.name | trim))
                ~ '. If the highest is, map it as score.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
