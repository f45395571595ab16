{# The rows of a select, with label_1 and so on for its columns that start with `prefix`, one for each name. #}
{% macro with_labels(rows, id, prefix, names, bands) -%}
    with given as ({{ rows }})
    select
        {%- for name in names %}
        {{ band_label('given.' ~ prefix ~ loop.index, bands[name]) if name in bands else 'labels_%d.label' % loop.index }}
            as label_{{ loop.index }},
        {%- endfor %}
        given.*
    from given
    {%- for name in names %}
    {%- if name not in bands %}
    left join ({{ commonest_spellings('given', prefix ~ loop.index, 'count(distinct ' ~ id ~ ')') }}) as labels_{{ loop.index }}
        on given.{{ prefix ~ loop.index }} = labels_{{ loop.index }}.spelling
    {%- endif %}
    {%- endfor %}
{%- endmacro %}


{# The band that a number falls in. Each edge starts a band. #}
{% macro band_label(column, edges) -%}
    case
        {%- for edge in edges %}
        when {{ column }} < {{ edge }} then '{{ loop.previtem ~ ' to ' if not loop.first }}under {{ edge }}'
        {%- endfor %}
        when {{ column }} is not null then '{{ edges[-1] }} and over'
    end
{%- endmacro %}


{# One row for each spelling in `relation`, with the commonest spelling of the same letters, whatever their case or
   width, with or without a full stop, and whether or not they were escaped for HTML. #}
{% macro commonest_spellings(relation, column, weight='count(*)') -%}
    {%- set narrow = 'translate(' ~ without_entities('accented') ~ ", 'ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ０１２３４５６７８９', 'abcdefghijklmnopqrstuvwxyz0123456789')" -%}
    select
        spelling,
        first_value(spelling) over (
            partition by {{ engine().case_folded % replace_pattern(narrow, '([^.])[.]$', '\\1') }}
            order by spelling_weight desc, {{ bytewise('spelling') }} asc
        ) as label
    from (
        select
            {{ column }} as spelling,
            {{ weight }} as spelling_weight,
            {{ with_accents('lower(' ~ column ~ ')') }} as accented
        from {{ relation }}
        where {{ column }} is not null
        group by {{ column }}
    ) as spellings
{%- endmacro %}


{# The characters that tools escape for HTML, some of them twice over. #}
{% macro without_entities(text) %}
    {% set plain = namespace(text=replace_pattern(text, '&((amp|#0*38|#x26);)+', '&')) %}
    {% for character, names in {"'": 'apos|#0*39|#x27', '"': 'quot|#0*34|#x22', '<': 'lt', '>': 'gt', ' ': 'nbsp'}.items() %}
        {% set plain.text = replace_pattern(plain.text, '&(' ~ names ~ ');', character) %}
    {% endfor %}
    {{ return(plain.text) }}
{% endmacro %}


{# &eacute; and its like. #}
{% macro with_accents(text) %}
    {% set plain = namespace(text=text) %}
    {% for name, accent in {
        'grave': '\u0300', 'acute': '\u0301', 'circ': '\u0302', 'tilde': '\u0303', 'uml': '\u0308', 'ring': '\u030a', 'cedil': '\u0327',
    }.items() %}
        {% set plain.text = replace_pattern(plain.text, '&([a-z])' ~ name ~ ';', '\\1' ~ accent) %}
    {% endfor %}
    {{ return(engine().composed % plain.text) }}
{% endmacro %}


{# These look the same: an accent as one character or two, and a space that does not break. #}
{% macro plain_label(text) -%}
    replace({{ engine().composed % text }}, '{{ '\xa0' }}', ' ')
{%- endmacro %}


{# The same for all spellings of a label, or of an intersection such as F+1.0, wherever it was stored or typed. #}
{% macro label_key(text) -%}
    {{ replace_pattern('replace(lower(' ~ text ~ "), '+', '++')", '(^|[+])(0|-?[1-9][0-9]*)[.]0*([+]|$)', '\\1\\2\\3') }}
{%- endmacro %}
