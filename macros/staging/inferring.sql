{# Finds a log's times, and the lists and order of its slots, by what its other columns hold. See docs/inputs.md. #}

{# Our name to the input's, for what no mapping and no name has settled. `labels` are columns that are attributes. #}
{% macro infer_columns(input, found, labels, settings) %}
    {% set taken, spare = found.values() | map(attribute='name') | list + found.item_id.get('parts', []) + labels, {} %}
    {% for name in own_columns(input)[:200] if name not in taken and input.columns[name].type != 'record' %}
        {% do spare.update({name: dict(input.columns[name], name=name)}) %}
    {% endfor %}
    {% set firsts = {'user_id': first_element(found.user_id)} if spare else {} %}
    {% for name, column in spare.items() %}
        {% do firsts.update({' ' ~ name: first_element(column)}) %}
    {% endfor %}
    {% set values = first_values(dict(input, columns=firsts), firsts | list) %}
    {% for name, column in spare.items() %}
        {% do column.update(first_values=values[' ' ~ name]) %}
    {% endfor %}
    {% if spare and not values.user_id and not has_rows(input.relation, value_key(firsts.user_id) ~ " != ''") %}
        {% do stop_at_empty_ids(input, found) %}
    {% endif %}
    {{ return(infer_history(input, found, spare) if input.name == 'interactions' else infer_lists(input, found, labels, spare, settings)) }}
{% endmacro %}


{% macro first_element(column) %}
    {{ return(dict(column, sql=element_at(column.sql, 1), is_array=false) if column.is_array else column) }}
{% endmacro %}


{# Whether a column of ours is still to be found. Mapping it to "" says that there is none. #}
{% macro is_open(input, found, ours) %}
    {{ return(ours not in found and ours not in input.entry.columns) }}
{% endmacro %}


{# A sign-up date is the same in all of a user's rows, and a release date in all of an item's. #}
{% macro infer_history(input, found, spare) %}
    {% set times = [] %}
    {% for column in time_columns(input, spare) if is_open(input, found, 'occurred_at') %}
        {% do times.append(column.name) if column.is_array
            or varies_within(input, found.user_id, column) and varies_within(input, found.item_id, column) %}
    {% endfor %}
    {% do ask_which(input, 'occurred_at', times, 'has times in', 'when each item was chosen') if times[1:] %}
    {{ return({'occurred_at': times[0]} if times else {}) }}
{% endmacro %}


{# The columns that hold times in most of their first rows. A number is one if it is a date such as 20260131, or an
   epoch time from 1990 to 2040. An id may well be such a number, so there the name decides. #}
{% macro time_columns(input, spare) %}
    {% set month = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?' %}
    {% set written = '([a-z]{3,9},? +)?(\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d'
        ~ '|\\d\\d?[ -]' ~ month ~ '[ -]\\d{4}|' ~ month ~ ' \\d\\d?,? \\d{4})(,? +\\d.*|t\\d.*)?' %}
    {% set number = '(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d(\\d{6})?|(6[3-9]\\d|[7-9]\\d\\d|1\\d{3}|2[01]\\d\\d)\\d{6}(\\d{3}){0,3}([.,]\\d+)?'
        ~ '|1([.]\\d+)?e[+]?(09|12|15|18)' %}
    {% set times = [] %}
    {% for column in spare.values() if column.first_values %}
        {% set is_id = modules.re.search('(?i:(^|[^a-z])(id|no|nr|number))$|[a-z](Id|ID|No|Nr|Number)$', column.name | trim) %}
        {% set pattern, others = modules.re.compile(written if is_id else written ~ '|' ~ number), [] %}
        {% for value in column.first_values[:20] if not pattern.fullmatch(value) %}
            {% do others.append(value) %}
        {% endfor %}
        {% if 4 * others | length < column.first_values[:20] | length %}
            {% set seen = run_query(
                'select ' ~ count_if(value_key(first_element(column)) ~ " != ''") ~ ' as filled_count, count(*) as row_count'
                ~ ' from ' ~ first_rows(input, 10000)
            )[0] %}
            {% do times.append(column) if 2 * seen.filled_count > seen.row_count %}
        {% endif %}
    {% endfor %}
    {{ return(times) }}
{% endmacro %}


{# Roughly: a date that does not start with its year counts by that year alone. #}
{% macro months_spanned(times) %}
    {% set months = [] %}
    {% for time in times %}
        {% set dated = modules.re.match('(\\d{4})[-/.](\\d\\d?)\\D', time) or modules.re.fullmatch('((?:19|20)\\d\\d)(\\d\\d)\\d\\d(\\d{6})?', time) %}
        {% set seconds, year = modules.re.match('[12]\\d{9}|[6-9]\\d{8}', time), modules.re.search('\\b\\d{4}\\b', time) %}
        {% do months.append(12 * dated[1] | int + dated[2] | int if dated else seconds[0] | int / 2.63e6 if seconds
            else 12 * year[0] | int if year else 0) %}
    {% endfor %}
    {{ return(months | max - months | min) }}
{% endmacro %}


{# Whether some id has two values. A log in order of time may show that only after its first rows. #}
{% macro varies_within(input, id, column) %}
    {% if id.is_array %}
        {{ return(true) }}
    {% endif %}
    {% for rows in [first_rows(input, 10000), input.relation] %}
        {% if run_query(
            'select 1 as found from ' ~ rows ~ ' where ' ~ value_key(id) ~ " != '' group by " ~ id.sql
            ~ ' having min(' ~ column.sql ~ ') != max(' ~ column.sql ~ ') limit 1'
        ) | length %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{% macro ask_which(input, ours, names, holds, meaning) %}
    {% do exceptions.raise_compiler_error(
        input.label ~ ' ' ~ holds ~ ' ' ~ quoted_names(names, 'and') ~ '. Which says ' ~ meaning ~ '? '
        ~ map_column(input.name, ours) ~ ', or give "" as NAME if none does.'
    ) %}
{% endmacro %}


{% macro quoted_names(names, word) -%}
    "{{ names[:10] | map('trim') | map('truncate', 60, true) | join('" ' ~ word ~ ' "') }}"
{%- endmacro %}
