{# What to say when an input lacks a column that it needs. #}

{% macro stop_at_missing_column(input, ours, found) %}
    {% set name = input.entry.columns.get(ours, ours) %}
    {% for given, column in input.columns.items() if column.type == 'record' and fold_name(given) == fold_name(name) %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ given ~ ' holds ' ~ ('lists of lists' if column.holds_arrays else 'records')
            ~ ', where plain values are needed. Give each part a column of its own, or write one row per value.'
        ) %}
    {% endfor %}
    {% set unused = unused_columns(input, found) %}
    {% do exceptions.raise_compiler_error(
        input.label ~ ' has no column "' ~ name ~ '". ' ~ columns_in_words(input)
        ~ (ids_in_words(input, ours, unused) if ours in ['user_id', 'item_id'] else did_you_mean(name, unused))
        ~ (one_hot_advice(input, unused, ours) if input.name == 'items' and ours not in ['item_id', 'title'])
        ~ map_column(input.name, ours)
        ~ (', or give ' ~ input_setting(input.name, 'names') ~ ' if the file has no header.' if input.place_columns else '.')
    ) %}
{% endmacro %}


{% macro unused_columns(input, found) %}
    {{ return(input.columns | reject('in', found.values() | map(attribute='name') | list) | list) }}
{% endmacro %}


{% macro stop_at_empty_ids(input, found) %}
    {% set offer = ids_in_words(input, 'user_id', unused_columns(input, found)) %}
    {% do exceptions.raise_compiler_error(
        'In ' ~ input.label ~ ', "' ~ found.user_id.name | trim ~ '" is empty in every row. ' ~ offer ~ map_column(input.name, 'user_id') ~ '.'
    ) if offer %}
{% endmacro %}


{# Offers the columns whose values are the ids of another input. Where that one lacks its ids too, they are in a column
   of the same name. Small numbers match by chance, so they must cover both sides, and the 0..n-1 numbers inside a model
   are given away by their 0. #}
{% macro ids_in_words(input, ours, names) %}
    {% set holders = ['interactions', 'served_lists', 'users' if ours == 'user_id' else 'items'] %}
    {% set of_others = input.others.get('items' if ours == 'user_id' else 'users', {}).get('columns', {}) if input.others else {} %}
    {% for other in (input.others or {}).values() if other.name in holders and other.name != input.name %}
        {% set offers, id = [], column_named(other, {'name': ours, 'usual_names': []}) %}
        {% set id = id if id and first_values(other, [id]).get(id, true) else none %}
        {% for name in names[:50] if input.columns[name].type in ['text', 'whole', 'float8', 'decimal'] and name not in of_others %}
            {% set theirs = other.columns.get(id or name) %}
            {% for row in (run_query(id_overlap(input, input.columns[name], other, theirs)) if theirs and theirs.type != 'record' else []) %}
                {% set counts = [row.own_count, row.their_count] %}
                {% do offers.append(name) if row.shared_count and not row.lone_zero_count and (id or row.shared_count > 20)
                    and 2 * row.shared_count >= (counts | min if row.long_count else counts | max) %}
            {% endfor %}
        {% endfor %}
        {% if offers %}
            {{ return('Did you mean ' ~ quoted_names(offers, 'or') ~ ', whose values match those in ' ~ other.label ~ '? ') }}
        {% endif %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{% macro id_overlap(input, column, other, theirs) %}
    select
        count(own.id) as own_count,
        count(theirs.id) as their_count,
        {{ count_if('own.id = theirs.id') }} as shared_count,
        {{ count_if("own.id = '0' and theirs.id is null") }} as lone_zero_count,
        {{ count_if('own.id = theirs.id and not ' ~ matches('own.id', '[0-9]{1,6}')) }} as long_count
    {% for alias, source, about in [('own', input, column), ('theirs', other, theirs)] %}
        {% set rows = '(select ' ~ about.sql ~ ' as given from ' ~ source.relation ~ ') as given_rows' %}
        {% set rows = '(' ~ one_row_per_element(rows, ['given'], []) ~ ') as elements' if about.is_array else rows %}
        {{ 'from' if loop.first else 'full outer join' }} (
            select distinct {{ id_text('given', about.type) }} as id from (select distinct given from {{ rows }}) as spellings
        ) as {{ alias }}
    {% endfor %}
    on own.id = theirs.id
{% endmacro %}


{% macro stop_at_missing_order(input, found) %}
    {% set values = run_query(
        'select ' ~ as_text(found.item_id.sql) ~ ' from ' ~ input.relation ~ ' limit 100'
    ) | map('first') | select | list %}
    {% set is_by_title = input.entry.get('match') == 'title' %}
    {% if not is_by_title and values and modules.re.search('(?m)^(1[.)]|[-*•]) |[(](19|20)[0-9][0-9][)]', values[0]) %}
        {% do exceptions.raise_compiler_error(input.label ~ ' seems to hold titles. ' ~ set_input_option(input.name, 'match', '"title"') ~ '.') %}
    {% endif %}
    {% for separator in ([';', '|', ','] if is_by_title else [',', ';', '|', ' '])
        if (values | join).count(separator) > (values | length if is_by_title else 0) %}
        {% do exceptions.raise_compiler_error(
            input.label ~ ' has neither a rank nor a score, and each row seems to hold a whole list. ' ~ (
                suffixed_ids().advice if modules.re.fullmatch(suffixed_ids().pattern, values[0])
                else set_input_option(input.name, 'list_separator', tojson(separator)) ~ '.'
            )
        ) %}
    {% endfor %}
    {# The whole input may show that another column holds ranks. #}
    {% do exceptions.raise_compiler_error(
        input.label ~ ' has no column "rank" or "score". ' ~ columns_in_words(input) ~ 'Is there one where higher is better? '
        ~ map_column(input.name, 'score') ~ '. Map it as rank only if the lowest number is the top of the list.'
    ) if values and not (input.is_first_look and input.columns | length > found | length) %}
{% endmacro %}


{% macro columns_in_words(input) -%}
    {{ 'It has: ' ~ (input.columns | list)[:25] | map('trim') | map('truncate', 40, true) | join(', ') ~ '. ' }}
{%- endmacro %}


{% macro one_hot_advice(input, names, ours) %}
    {% set flags = [] %}
    {% for name, values in first_values(input, names[:50]).items() if values and not values | reject('in', ['0', '1', 'true', 'false']) | list %}
        {% do flags.append(name | trim) %}
    {% endfor %}
    {{ return('' if flags | length < 2 else
        'If ' ~ flags[:2] | join(' and ') ~ (' and so on' if flags[2:]) ~ ' are one-hot columns, one for each category, write one row per '
        ~ 'item and category: in pandas, items.melt("item_id", var_name="' ~ ours ~ '").query("value == 1"). Or is it another column? '
    ) }}
{% endmacro %}
