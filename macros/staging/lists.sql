{# Turns rows that hold a whole list or history into one row per item. #}

{# The `sql` of those rows, and the `types` of the columns that they have. #}
{% macro flat_rows(input, wanted, found) %}
    {% set leader = 'item_id' if input.name in ['interactions', 'served_lists'] %}
    {% do read_text_lists(input, found) if leader and found.item_id.type == 'text' and not found.item_id.is_array %}
    {% set arrays, others, types = [], input.place_columns | list, {} %}
    {% for column, about in found.items() %}
        {% do (arrays if about.is_array else others).append(column) %}
        {% do types.update({column: about.type}) %}
    {% endfor %}
    {% set named %}
        select {% for column in input.place_columns %}{{ column }}, {% endfor %}
        {%- for column, about in found.items() %}{{ about.sql }} as {{ column }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ input.relation }}
    {% endset %}

    {% set is_ranked_by_place = input.name == 'served_lists' and leader in arrays and 'user_id' not in arrays %}
    {% if input.name == 'served_lists' and not is_ranked_by_place and 'rank' not in found and 'score' not in found %}
        {% do stop_at_missing_order(input, found) %}
    {% endif %}
    {% if input.name == 'items' and 'item_id' in arrays %}
        {# A table of events with its items nested in it, as in GA4. #}
        {% set named = one_row_per_element('(' ~ named ~ ') as named', arrays, others) %}
        {% for column in arrays %}
            {% do found[column].update(is_array=false, sql=element_at(found[column].sql, 1)) %}
        {% endfor %}
        {{ return({'sql': one_row_per_category(
            input, wanted, found, 'select distinct ' ~ (arrays + others | reject('in', input.place_columns) | list) | join(', ')
            ~ ', cast(null as bigint) as audit_line, audit_file' * (input.place_columns | length > 0) ~ ' from (' ~ named ~ ') as elements'
            ~ ' where item_id is not null'
        ), 'types': types}) }}
    {% elif input.name == 'items' %}
        {% do require_no_matrix(input, named, found | select('in', arrays) | first, 'a list of its categories') if arrays %}
        {{ return({'sql': one_row_per_category(input, wanted, found, named), 'types': types}) }}
    {% elif not arrays %}
        {{ return({'sql': named, 'types': types}) }}
    {% elif leader not in arrays %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ wanted[arrays[0]].name ~ ' holds arrays, where one value per row is needed. '
            ~ 'Map another column in ' ~ input_setting(input.name, 'columns') ~ '.'
        ) %}
    {% endif %}

    {% set arrays = [leader] + arrays | reject('==', leader) | list %}
    {% do require_even_arrays(input, named, arrays) %}
    {% do require_no_matrix(input, named, leader, 'a list of its ids, or pass a scipy.sparse matrix') %}
    {# A score or rank that is not an array belongs to the whole list, and says nothing of its items. #}
    {% for column in ['rank', 'score'] if column in others %}
        {% do types.pop(column) %}
    {% endfor %}
    {% set sql %}
        select {{ (input.place_columns + types | list) | join(', ') }}
        {%- if is_ranked_by_place and 'rank' not in types %}, case when item_id is not null then place end as rank{% endif %}
        from ({{ one_row_per_element('(' ~ named ~ ') as named', arrays, others) }}) as elements
        where item_id is not null or place = 1
    {% endset %}
    {% do types.setdefault('rank', 'whole') if is_ranked_by_place %}
    {{ return({'sql': sql, 'types': types}) }}
{% endmacro %}


{# Each taxonomy's arrays, bracketed lists and values parted by category_separator. #}
{% macro one_row_per_category(input, wanted, found, named) %}
    {% set rows = namespace(sql=named) %}
    {% for column, about in found.items() if wanted[column].kind == 'label' %}
        {% set given = input.entry.get('category_separator') %}
        {% set separator = (given if given is mapping else {'category': given}).get(wanted[column].name) %}
        {% set others = input.place_columns + found | reject('==', column) | list %}
        {% set listed = column if about.is_array
            else about.type == 'text' and separator != '' and bracketed_list(input, about.sql, column, true) %}
        {% for parts in [listed, separator and split_text(as_text(column), separator)] if parts %}
            {% set rows.sql = one_row_per_element(
                '(select ' ~ others | join(', ') ~ ', ' ~ parts ~ ' as ' ~ column ~ ' from (' ~ rows.sql ~ ') as whole) as parted',
                [column], others
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows.sql) }}
{% endmacro %}


{# Marks as arrays the text columns that hold lists: in brackets, or parted by list_separator. #}
{% macro read_text_lists(input, found) %}
    {% set separator = input.entry.get('list_separator', '') | replace('\\t', '\t') %}
    {% set item_text = found.item_id.sql %}
    {% for column in ['item_id', 'rank', 'score', 'rating', 'weight', 'occurred_at']
        if column in found and found[column].type == 'text' and not found[column].is_array %}
        {% set text = found[column].sql %}
        {% if column == 'item_id' or found.item_id.is_array %}
            {% set parts = (column == 'item_id' and input.entry.get('match') == 'title' and not separator and titles_in_answers(input, found))
                or bracketed_list(input, text, text)
                or (separator and (column == 'item_id' or is_parted(input, column, text, item_text, separator)) and (all_matches(text, '\\S+') if separator == ' ' else split_text(text, separator))) %}
            {% do found[column].update(sql=parts, is_array=true) if parts %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# Whether a column has one value for each item. One time for the whole row may hold the separator too. #}
{% macro is_parted(input, column, text, item_text, separator) %}
    {% set verdicts = [] %}
    {% for row in run_query('select ' ~ text ~ ' as parts, ' ~ item_text ~ ' as listed from ' ~ input.relation ~ ' limit 200')
        if row[0] and row[1] %}
        {% set sizes = [row[0].split(none if separator == ' ' else separator) | length, row[1].split(none if separator == ' ' else separator) | length] %}
        {% do verdicts.append(sizes[0] == sizes[1] if column == 'occurred_at' else sizes[0] > 1) %}
    {% endfor %}
    {{ return(verdicts and (false not in verdicts if column == 'occurred_at' else true in verdicts)) }}
{% endmacro %}


{# SQL for the array in text such as [31, 7], ['a', 'b'] or [31  7], if that is how `sample` is written. Categories
   may also be paths, [['Books', 'Art']], or records, [{'id': 1, 'name': 'Art'}]. #}
{% macro bracketed_list(input, sample, text, may_nest=false) %}
    {% set values = run_query(
        'select ' ~ as_text(sample) ~ ' from ' ~ input.relation ~ ' where trim(' ~ as_text(sample) ~ ") != '' limit 200"
    ) | map('first') | map('trim') | list %}
    {% set lists = [] %}
    {% for value in values if value.startswith('[') and value.endswith(']') %}
        {% do lists.append(value) %}
    {% endfor %}
    {# An id such as [a1] stays an id, unless some value is plainly a list. #}
    {% if lists != values or not modules.re.search('[\\s,\'"]|\\[\\]', lists | join) %}
        {{ return(none) }}
    {% endif %}

    {% set quoted = "'[^']*'|\"[^\"]*\"" %}
    {% set name_key = "['\"]name['\"]\\s*:\\s*" %}
    {% set key = name_key if modules.re.search(name_key, lists | join) else '' %}
    {% if may_nest and modules.re.search("(?m)^\\[\\s*" ~ ("[{]" if key else "\\[\\s*['\"]"), lists | join('\n')) %}
        {% set value = replace_pattern('token', '^' ~ key ~ '.(.*).$', '\\1') %}
        {{ return(engine().mapped % {'value': value, 'tokens': all_matches(text, key ~ '(?:' ~ quoted ~ ')')}) }}
    {% endif %}
    {% set bare = replace_pattern(sample, quoted ~ '|np[.][a-z_0-9]+[(]', '') %}
    {% set seen = run_query(
        'select min(case when ' ~ bare ~ " like '%,%' then 1 end) as has_commas, min(case when "
        ~ matches(bare, '\\s*\\[(.|\\s)*([\\[({]|[.][.][.])(.|\\s)*') ~ ' or not ' ~ matches(sample, '\\s*(\\[(.|\\s)*\\])?\\s*')
        ~ ' then ' ~ sample ~ ' end) as unreadable from ' ~ input.relation
    )[0] %}
    {% if seen.unreadable %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', the list ' ~ seen.unreadable[:60] ~ ' is cut short, or holds more than plain values. '
            ~ 'Save the lists as Parquet or JSON Lines, or with one row per item.'
        ) %}
    {% endif %}
    {% set inner = replace_pattern(replace_pattern(text, '^\\s*\\[|\\]\\s*$', ''), 'np[.][a-z_0-9]+[(]([^)]*)[)]', '\\1') %}
    {% set tokens = all_matches(inner, quoted ~ ('|[^,\\s][^,]*' if seen.has_commas else '|\\S+')) %}
    {% set value = replace_pattern('token', "^(?:nan|None|null|'(.*)'|\"(.*)\")\\s*$", '\\1\\2') %}
    {{ return(engine().mapped % {'value': value, 'tokens': tokens}) }}
{% endmacro %}


{% macro require_even_arrays(input, named, arrays) %}
    {% set limit = 10000 if input.name == 'served_lists' else 1000000 %}
    {% set size = array_size(arrays[0]) %}
    {% set sql %}
        select *
        from (
            select
                {{ (input.place_columns or [as_text('user_id') ~ ' as user_id']) | join(', ') }},
                case
                    when {{ size }} > {{ limit }}
                        then 'holds ' || {{ size }} || ' items, and the limit is {{ limit }}. Cut it, or write one row per item.'
                    {% for name in arrays[1:] %}
                    when {{ array_size(name) }} not in (0, {{ size }})
                        then 'holds ' || {{ size }} || ' items but ' || {{ array_size(name) }} || ' of {{ name }}. Give one for each item.'
                    {% endfor %}
                end as fault
            from ({{ named }}) as named
        ) as checked
        where fault is not null
        limit 1
    {% endset %}
    {% for row in run_query(sql) %}
        {% do exceptions.raise_compiler_error(place_of(input, row) ~ ', ' ~ row.fault) %}
    {% endfor %}
{% endmacro %}


{# A row of 0s and 1s marks some of many columns, and does not list the items 0 and 1. #}
{% macro require_no_matrix(input, named, column, instead) %}
    {% set sql %}
        select max(place) as width, {{ count_if(matches(as_text(column), '[01]([.]0*)?|true|false', true)) }} as flag_count, count({{ column }}) as value_count
        from ({{ one_row_per_element('(' ~ named ~ ' limit 20) as named', [column], []) }}) as elements
    {% endset %}
    {% for row in run_query(sql) if row.value_count and row.width > 2 and row.flag_count == row.value_count %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', each row is all 0 and 1, as in a dense or one-hot matrix. Give each ' ~ instead ~ '.'
        ) %}
    {% endfor %}
{% endmacro %}


{# Libraries give an item that must not be shown the lowest float as its score, and return it when they run out of others. #}
{% macro is_masked(score, settings) -%}
    {{ 'false' if settings.inputs.get('served_lists', {}).get('padding') == '' else 'coalesce(' ~ score ~ ' <= -3.4e38, false)' }}
{%- endmacro %}
