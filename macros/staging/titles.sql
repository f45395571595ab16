{# Lists that name items by title. Python does the matching, so this SQL runs on DuckDB alone. #}

{# What starts a line of a list: `1.`, `**2)`, or a bullet. #}
{% macro list_marks() %}
    {{ return({'number': '[#* \\t]*[(]?[0-9]{1,3}[.)][*]*[ \\t]+', 'bullet': '[ \\t]*[-*+•–·][ \\t]+'}) }}
{% endmacro %}


{# SQL for the array of titles in an answer, if values are whole answers. #}
{% macro titles_in_answers(input, found) %}
    {% set answer %}
        regexp_replace(trim({{ as_text(found.item_id.sql) }}, chr(10) || chr(13)), '(?s)^.*</think(ing)?>|\r', '', 'g')
    {% endset %}
    {% set titles = '[' ~ titles_in('answer') ~ ' for answer in [' ~ answer ~ ']][1]' %}
    {% set restart = "regexp_matches(" ~ answer ~ ", '(?ms)^[#*]*2[.)].*^[#*]*1[.)]')" %}
    {% set seen = run_query(
        'select avg((len(' ~ titles ~ ') > 1)::int) as list_share, avg(' ~ restart ~ '::int) as restart_share'
        ~ ' from (select * from ' ~ input.relation ~ ' limit 1000)'
    )[0] %}
    {% if (seen.restart_share or 0) > 0.01 %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', answers hold several numbered lists, and one may be what the user has already seen. '
            ~ 'Cut each answer to the list that was recommended, or give a list of titles for each user.'
        ) %}
    {% endif %}
    {{ return((seen.list_share or 0) > (0.5 if 'rank' in found or 'score' in found else 0) and titles) }}
{% endmacro %}


{# Where an answer has JSON, a table, numbered lines or bullets, in that order, the rest is talk. So is an indented
   bullet, and a table that is no longer than the answer's list. #}
{% macro titles_in(answer) -%}
    {%- set marks, quoted = list_marks(), '"(?:[^"\\\\]|\\\\.)*"' -%}
    {%- set record = '"title"\\s*:\\s*(' ~ quoted ~ ')(?:\\s*,\\s*"year"\\s*:\\s*"?([0-9]{4}))?' -%}
    {%- set each = '(?:' ~ quoted ~ "|''[^'']*'')" -%}
    {%- set array = '\\[\\s*' ~ each ~ '(?:[\\s,]+' ~ each ~ ')*[\\s,]*\\]' -%}
    case
        when regexp_matches({{ answer }}, '{{ record }}') then [
            {{ unquoted("regexp_extract(entry, '" ~ record ~ "', 1)") }}
            || coalesce(' (' || nullif(regexp_extract(entry, '{{ record }}', 2), '') || ')', '')
            for entry in regexp_extract_all({{ answer }}, '{{ record }}')
        ]
        when regexp_matches({{ answer }}, '{{ array }}')
            then [{{ unquoted('entry') }} for entry in regexp_extract_all(regexp_extract({{ answer }}, '{{ array }}'), '{{ each }}')]
        when len({{ table_rows(answer) }}) > len(regexp_extract_all({{ answer }}, '(?m)^({{ marks.values() | join('|') }})[^|\n]*$'))
            then {{ titles_in_table(answer) }}
        when regexp_matches({{ answer }}, '(?m)^([^\n]*: )?1[.)] .* 2[.)] ')
            then regexp_extract_all(regexp_replace({{ answer }}, '[,;]? ([0-9]{1,3}[.)] )', chr(10) || '\1', 'g'), '(?m)^{{ marks.number }}.*')
        when regexp_matches({{ answer }}, '(?m)^{{ marks.number }}') then regexp_extract_all({{ answer }}, '(?m)^{{ marks.number }}.*')
        when regexp_matches({{ answer }}, '(?m)^{{ marks.bullet }}') then [
            line for line in regexp_extract_all({{ answer }}, '(?m)^{{ marks.bullet }}.*')
            if len(regexp_extract(line, '^\s*')) <= len(regexp_extract({{ answer }}, '(?m)^([ \t]*){{ marks.bullet }}', 1))
        ]
        else [
            line for line in string_split(case
                when regexp_matches({{ answer }}, '[(][0-9]{4}[)][,;] .*[(][0-9]{4}[)]')
                    then regexp_replace({{ answer }}, '([(][0-9]{4}[)])[,;] (and )?', '\1' || chr(10), 'g')
                else {{ answer }}
            end, chr(10))
            if not regexp_full_match(line, '[^\pL\pN]*|```.*|.*:\s*')
        ]
    end
{%- endmacro %}


{# The header of a Markdown table, and its rule. #}
{% macro table_head() -%}
    (?m)^(.*[|].*)\n[ |:]*--[-: ]*[|][-|: ]*$
{%- endmacro %}


{% macro table_rows(answer) -%}
    regexp_extract_all(regexp_extract({{ answer }}, '{{ table_head() }}((?:\n.*[|].*)*)', 2), '.+')
{%- endmacro %}


{# The title is in the column that is headed so, or else in the first that is no number. A year joins it. #}
{% macro titles_in_table(answer) -%}
    {%- set cells = "[trim(cell) for cell in string_split(trim(trim(%s), '|'), '|')]" -%}
    {%- set heads = cells % ("regexp_extract(" ~ answer ~ ", '" ~ table_head() ~ "', 1)") -%}
    {%- set place = "list_position([regexp_full_match(head, '(?i)\\W*(%s)\\W*') for head in " ~ heads ~ '], true)' -%}
    [
        coalesce(
            cells[{{ place % '(\\w+ )?(title|name)( .*)?|film|movie|book' }}],
            [cell for cell in cells if not regexp_full_match(cell, '\W*[0-9]{0,3}\W*')][1]
        ) || coalesce(' (' || nullif(regexp_extract(cells[{{ place % '(release )?year' }}], '[0-9]{4}'), '') || ')', '')
        for cells in [
            {{ cells % 'line' }}
            for line in {{ table_rows(answer) }}
        ]
    ]
{%- endmacro %}


{% macro unquoted(text) -%}
    coalesce(try({{ text }}::json ->> '$'), {{ text }}[2:-2])
{%- endmacro %}


{% macro without_list_mark(title) -%}
    regexp_replace({{ title }}, '^({{ list_marks().values() | join('|') }})', '')
{%- endmacro %}


{# Each title with its `outcome`. Where no one item has it, `item_id` is the outcome in brackets and then the title. #}
{% macro matched_titles() %}
    {%- do runs_after('stg_audit__progress') -%}
    {%- set step = audit_settings().matches_titles and ref('bias_audit', 'stg_audit__matching') -%}
    {%- if step and execute and load_relation(step) -%}
        select
            title, outcome, coalesce(item_id, '(' || outcome || ') ' || title) as item_id, item_title, slot_count
        from {{ step_table('titles') }}
    {%- else -%}
        {{ literal_rows({'title': 'text', 'outcome': 'text', 'item_id': 'text', 'item_title': 'text', 'slot_count': 'whole'}, []) }}
    {%- endif -%}
{% endmacro %}
