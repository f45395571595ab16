{# Lists that name items by title. Python does the matching, so this SQL runs on DuckDB alone. #}

{# What starts a line of a list: `1.`, `**2)`, or a bullet. #}
{% macro list_marks() %}
    {{ return({'number': '[#* \\t]*[(]?[0-9]{1,3}[.)][*]*[ \\t]+', 'bullet': '[ \\t]*[-*+•–·][ \\t]+'}) }}
{% endmacro %}


{# SQL for the array of titles in an answer, if values are whole answers. Where some lines are numbered, or else
   bulleted, the others are talk. #}
{% macro titles_in_lines(input, found) %}
    {% set marks, answer = list_marks(), trimmed_text(found.item_id.sql, 'text') %}
    {% set lines %}
        case
            when not contains({{ answer }}, chr(10)) and {{ matches(answer, '(.*: )?1[.)] .* 2[.)] .*') }}
                then {{ replace_pattern(answer, '[,;]? ([0-9]{1,3}[.)] )', '\n\\1') }}
            else replace({{ answer }}, chr(13), '')
        end
    {% endset %}
    {% set share = run_query(
        'select avg(contains(' ~ lines ~ ', chr(10))::int) from (select * from ' ~ input.relation ~ ' limit 200)'
    )[0][0] or 0 %}
    {% if share <= (0.5 if 'rank' in found or 'score' in found else 0) %}
        {{ return(none) }}
    {% endif %}
    {% set sql %}
        [
            case
                when regexp_matches(answer, '(?m)^{{ marks.number }}') then regexp_extract_all(answer, '(?m)^{{ marks.number }}.*')
                when regexp_matches(answer, '(?m)^{{ marks.bullet }}') then regexp_extract_all(answer, '(?m)^{{ marks.bullet }}.*')
                else [line for line in string_split(answer, chr(10)) if not regexp_full_match(line, '[^\pL\pN]*|```.*|.*:\s*')]
            end
            for answer in [{{ lines }}]
        ][1]
    {% endset %}
    {{ return(sql) }}
{% endmacro %}


{% macro without_list_mark(title) -%}
    regexp_replace({{ title }}, '^({{ list_marks().values() | join('|') }})', '')
{%- endmacro %}


{# Each title with its `outcome`. Where no one item has it, `item_id` is the outcome in brackets and then the title. #}
{% macro matched_titles() %}
    {%- set step = audit_settings().matches_titles and ref('bias_audit', 'stg_audit__matching') -%}
    {%- if step and execute and load_relation(step) -%}
        select
            title, outcome, coalesce(item_id, '(' || outcome || ') ' || title) as item_id, item_title, slot_count
        from {{ step_table('titles') }}
    {%- else -%}
        {{ literal_rows({'title': 'text', 'outcome': 'text', 'item_id': 'text', 'item_title': 'text', 'slot_count': 'whole'}, []) }}
    {%- endif -%}
{% endmacro %}
