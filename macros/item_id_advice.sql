{# What to say if ids of `kind`, user or item, that are `is_unknown` would be among `known`, a select of ids, but for
   their leading zeros; or null. #}
{% macro advice_on_zeros(kind, is_unknown, known) -%}
    (
        select
            'They differ by leading zeros, which a column of numbers loses. Ids are compared as text, so read them as text, '
            || 'or write them all with the same zeros.'
        from {{ ref('bias_audit', 'int_audit__' ~ kind ~ 's') }} as logged
        left join (select distinct {{ replace_pattern('id', '^0+', '') }} as bare_id from ({{ known }}) as ids) as known
            on {{ replace_pattern('logged.' ~ kind ~ '_id', '^0+', '') }} = known.bare_id
        where {{ is_unknown }}
        having 2 * count(known.bare_id) > count(*)
    )
{%- endmacro %}


{# What to do about a log whose item ids do not match, by what they look like; or null if nothing shows. #}
{% macro advice_on_item_ids(input_name, example) -%}
    case
        when (
            select {{ ratio(count_if('titles.title is not null'), 'count(*)') }}
            from {{ ref('bias_audit', 'int_audit__items') }} as logged
            left join (
                select distinct {{ plain_title('title') }} as title from {{ ref('bias_audit', 'int_audit__items') }}
            ) as titles on {{ plain_title('logged.item_id') }} = titles.title
            where not logged.is_in_catalog and logged.{{ 'is_served' if input_name == 'served_lists' else 'has_interactions' }}
        ) >= 0.1 or {{ matches(example, '1[.)] (.|\\s)*|(.|\\s)*\\n(1[.)]|[-*]) (.|\\s)*') }}
            then {{ text_literal('They seem to be titles. ' ~ (
                set_input_option(input_name, 'match', '"title"') ~ '.' if input_name == 'served_lists'
                else 'Map the title column of items as its item_id, and give the lists titles too.'
            )) }}
        when {{ matches(example, suffixed_ids().pattern) }} then {{ text_literal(suffixed_ids().advice) }}
        when {{ matches(example, '.*[ ,;|].*') }} then 'If each value is a list, set {{ input_setting(input_name, 'list_separator') }}.'
    end
{%- endmacro %}


{# Near enough to tell titles from ids: without case, year and article. #}
{% macro plain_title(text) -%}
    {{ replace_pattern('lower(' ~ text ~ ')', '^the |(, the)? *([(][0-9]{4}[)])?$', '') }}
{%- endmacro %}


{# Such as 31:0.9, or N123-1 in the MIND news data. #}
{% macro suffixed_ids() %}
    {% set one = '[^ ,;|]+(:[-+]?[0-9][-+.0-9e]*|-[01])' %}
    {{ return({
        'pattern': one ~ '([ ,;|]+' ~ one ~ '([ ,;|].*)?)?',
        'advice': 'Each id seems to have a score or a label joined to it, as in item:score or N123-1. '
            ~ 'Write one row per item, with the id and the number in columns of their own, and a rank or score for lists.',
    }) }}
{% endmacro %}
