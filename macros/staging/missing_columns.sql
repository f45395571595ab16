{# What to say when an input lacks a column that it needs. #}

{% macro stop_at_missing_column(input, ours, found) %}
    {% set name = input.entry.columns.get(ours, ours) %}
    {% for given, column in input.columns.items() if column.type == 'record' and fold_name(given) == fold_name(name) %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ given ~ ' holds ' ~ ('lists of lists' if column.holds_arrays else 'records')
            ~ ', where plain values are needed. Give each part a column of its own, or write one row per value.'
        ) %}
    {% endfor %}
    {% set unused = input.columns | reject('in', found.values() | map(attribute='name') | list) | list %}
    {% do exceptions.raise_compiler_error(
        input.label ~ ' has no column "' ~ name ~ '". ' ~ columns_in_words(input) ~ did_you_mean(name, unused)
        ~ (one_hot_advice(input, unused, ours) if input.name == 'items' and ours not in ['item_id', 'title'])
        ~ map_column(input.name, ours)
        ~ (', or give ' ~ input_setting(input.name, 'names') ~ ' if the file has no header.' if input.place_columns else '.')
    ) %}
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
    {% do exceptions.raise_compiler_error(
        input.label ~ ' has no column "rank" or "score". ' ~ columns_in_words(input) ~ 'Is there one where higher is better? '
        ~ map_column(input.name, 'score') ~ '. Map it as rank only if the lowest number is the top of the list.'
    ) if values %}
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
