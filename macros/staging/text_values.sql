{# Ids and labels as people and their tools write them. #}

{# The `usual` and the `stated` ways to write "missing", for each column. NA can be Namibia and None a plan, but
   neither is a user. In a number or a time, a usual one is asked about as any other stray text is. #}
{% macro missing_markers(input, wanted, found) %}
    {% set given, markers = input.entry.get('missing_values'), {} %}
    {% set usual = ['NULL', 'null', 'Null', '(null)', '\\N', 'nan', 'NaN', '<NA>', '#N/A', 'N/A', 'n/a', '?', 'undefined', '(not set)', '[PAD]'] %}
    {% set by_column = {} %}
    {% for key, values in (given if given is mapping else {}).items() %}
        {% do by_column.update({selecting_column(input, 'missing_values', key): values}) %}
    {% endfor %}
    {% for column, about in wanted.items() %}
        {% set own = by_column.get(found.get(column, {}).get('name')) if given is mapping else given %}
        {% set is_title = column == 'item_id' and input.entry.get('match') == 'title' %}
        {% do markers.update({column: {
            'usual': [] if own == [] or is_title or about.kind not in ['id', 'label'] else usual + ['NA', 'None'] * (column == 'user_id'),
            'stated': own or [],
        }}) %}
    {% endfor %}
    {{ return(markers) }}
{% endmacro %}


{# Ids and labels as text without padding, and null for whatever means "missing". #}
{% macro cleaned_value(column, type, kind, markers) -%}
    {%- set text = id_text(column, type, markers.usual, kind == 'id') if kind in ['id', 'label'] else trimmed_text(column, type) -%}
    {%- set text = plain_label(text) if kind in ['label', 'text'] and type == 'text' else text -%}
    {%- set value = text if type == 'text' or kind in ['id', 'label', 'text']
        else 'nullif(' ~ column ~ ', ' ~ as_float("'NaN'") ~ ')' if type.startswith('float') else column -%}
    {%- if markers.stated -%}
        case when {{ id_text(column, type) }} not in (
            {%- for marker in markers.stated %}{{ text_literal(without_zero_decimals(marker | string)) }}{{ ', ' if not loop.last }}{% endfor -%}
        ) then {{ value }} end
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}


{% macro padding_characters() %}
    {{ return(' \t\n\r\xa0\u3000\ufeff\u200b') }}
{% endmacro %}


{% macro trimmed_text(value, type, markers=[]) -%}
    {%- if type == 'text' -%}
        {%- set text, missing = as_text(value), ["''"] -%}
        {%- set trimmed = "trim(both '" ~ padding_characters() ~ "' from " ~ text ~ ')' -%}
        {%- for marker in markers -%}
            {%- do missing.append(text_literal(marker)) -%}
        {%- endfor -%}
        {#- Trimming these characters is slow, so the common case is told by its first and last. -#}
        case
            when ascii({{ text }}) between 33 and 126 and ascii(right({{ text }}, 1)) between 33 and 126
                {{- ' and ' ~ text ~ ' not in (' ~ missing[1:] | join(', ') ~ ')' if markers }} then {{ text }}
            when {{ trimmed }} not in ({{ missing | join(', ') }}) then {{ trimmed }}
        end
    {%- elif type.startswith('float') -%}
        {#- NaN is how data frames spell a missing number. -#}
        {{ as_text('nullif(' ~ value ~ ", cast('NaN' as real))") }}
    {%- else -%}
        {{ as_text(value) }}
    {%- endif -%}
{%- endmacro %}


{# 12.0 is the id 12: a data frame turns whole numbers into floats once a column has a gap.
   A float too large to be exact keeps a mark, by which is_inexact_id() finds it. #}
{% macro id_text(value, type, markers=[], marks_rounding=true) -%}
    {%- set text = trimmed_text(value, type, markers) -%}
    {%- if type.startswith('float') -%}
        case
            when {{ value }} = cast('NaN' as real) then null
            when abs({{ value }}) >= {{ 2 ** 24 if type == 'float4' else 2 ** 53 }} then {{ text }}{{ " || ' (rounded)'" if marks_rounding }}
            when {{ value }} = floor({{ value }}) then {{ as_text('cast(' ~ value ~ ' as bigint)') }}
            else {{ text }}
        end
    {%- elif type in ['text', 'decimal'] -%}
        {%- set digits = '[1-9][0-9]*' if type == 'decimal' else '[1-9][0-9]{0,14}|[1-8][0-9]{15}' -%}
        case
            {%- if type == 'text' %}
            {#- R writes 900000 as 9e+05, where that is shorter and loses no digit. #}
            {%- set given = as_text(value) %}
            when {{ given }} like '%e+%' and {{ matches(given, '[1-9]([.][0-9]+)?e[+](0[5-9]|1[0-4])') }} then case
                when length({{ given }}) > cast(right({{ given }}, 2) as integer) then {{ given }}
                else {{ as_text('cast(round(' ~ as_float(given) ~ ') as bigint)') }}
            end
            {%- endif %}
            when {{ as_text(value) }} like '%.%' then {{ replace_pattern(text, '^(0|-?(?:' ~ digits ~ '))[.]0*$', '\\1') }}
            else {{ text }}
        end
    {%- else -%}
        {{ text }}
    {%- endif -%}
{%- endmacro %}


{% macro without_zero_decimals(text) %}
    {{ return(modules.re.sub('^(0|-?[1-9][0-9]*)[.]0*$', '\\1', text)) }}
{% endmacro %}


{% macro is_inexact_id(id) -%}
    {{ matches(id, '.* [(]rounded[)]|-?[1-9][0-9]{15,}[.]0|-?[1-9]([.][0-9]+[eE][+]?|[eE][+])[0-9][0-9]') }}
{%- endmacro %}
