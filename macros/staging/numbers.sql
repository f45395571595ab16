{# Numbers as people write them. A look at the data decides which steps are needed. #}

{% macro plain_number() -%}
    [-+]?([0-9]{1,30}[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?
{%- endmacro %}


{% macro number_value(input, column, kind, type) -%}
    {%- set value = as_float('cast(' ~ column ~ ' as integer)' if type == 'flag' else column) -%}
    {%- set plain = '-?[0-9]{1,9}' if kind == 'whole' else plain_number() -%}
    {%- set shapes = unusual_shapes(input, column, plain) if type == 'text' else '' -%}
    {%- set is_doubtful = shapes or (type == 'text' and input.entry.decimal == ',') -%}
    {%- if is_doubtful -%}
        {%- set text = with_decimal_point(input, column, shapes) -%}
        {%- set readable = plain_number() ~ ('|[-+]?inf(inity)?|[-+]?[0-9.]+e-[12][0-9][0-9]' if column == 'score' else '') -%}
        {%- set value = 'case when ' ~ matches(text, readable, ignore_case=true) ~ ' then ' ~ as_float(text) ~ ' end' -%}
    {%- endif -%}
    {%- if kind == 'whole' and (is_doubtful or type not in ['text', 'whole']) -%}
        {%- set is_doubtful = true -%}
        {%- set value = 'case when ' ~ value ~ ' = round(' ~ value ~ ') and abs(' ~ value ~ ') < 2e9 then ' ~ value ~ ' end' -%}
    {%- endif -%}
    {%- do require_readable(input, column, value, 'a whole number' if kind == 'whole' else 'a number') if is_doubtful -%}
    {{ 'cast(' ~ (value if is_doubtful else column) ~ ' as bigint)' if kind == 'whole' else value }}
{%- endmacro %}


{% macro with_decimal_point(input, column, shapes) -%}
    {%- set text = column if shapes.isascii() else 'translate(' ~ column ~ ", '０１２３４５６７８９．−', '0123456789.-')" -%}
    {%- set mark = input.entry.decimal or (decimal_mark(input, column) if ',' in shapes else '.') -%}
    {%- if input.entry.decimal -%}
        {%- set other = ',' if mark == '.' else '.' -%}
        {%- set text -%}
            case
                when {{ matches(text, '[-+]?[1-9][0-9]{0,2}([' ~ other ~ '][0-9]{3})+([' ~ mark ~ '][0-9]+)?') }}
                    then replace({{ text }}, '{{ other }}', '')
                else {{ text }}
            end
        {%- endset -%}
    {%- endif -%}
    {{ 'replace(' ~ text ~ ", ',', '.')" if mark == ',' else text }}
{%- endmacro %}


{% macro decimal_mark(input, column) %}
    {% set seen = first_matches(input, column, {
        'doubtful': '[-+]?[1-9][0-9]{0,2}([,.][0-9]{3})*,[0-9]{3}([.][0-9]+)?',
        'decimal_comma': '[-+]?([0-9]*,([0-9]{1,2}|[0-9]{4,})|(0|[0-9]{4,}),[0-9]+)([eE][-+]?[0-9]+)?',
        'grouping_point': '[-+]?[1-9][0-9]{0,2}[.][0-9]{3}',
    }) %}
    {% if (seen.doubtful and not seen.decimal_comma) or (seen.decimal_comma and seen.grouping_point) %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ input.wanted[column].name ~ ' has values like ' ~ (seen.doubtful or seen.grouping_point)
            ~ ', where the mark could part decimals or thousands. ' ~ set_input_option(input.name, 'decimal', '","') ~ ' or ".".'
        ) %}
    {% endif %}
    {{ return(',' if seen.decimal_comma else '.') }}
{% endmacro %}


{# A row with one value of the column, if there is any, for each of the named patterns. #}
{% macro first_matches(input, column, patterns) %}
    {% set sql %}
        select
        {% for name, pattern in patterns.items() %}
            min(case when {{ matches(column, pattern) }} then {{ column }} end) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
        from {{ input.rows }}
    {% endset %}
    {{ return(run_query(sql)[0]) }}
{% endmacro %}
