{# The band that a number falls in. Each edge starts a band. #}
{% macro band_label(column, edges) -%}
    case
        {%- for edge in edges %}
        when {{ column }} < {{ edge }} then '{{ loop.previtem ~ ' to ' if not loop.first }}under {{ edge }}'
        {%- endfor %}
        when {{ column }} is not null then '{{ edges[-1] }} and over'
    end
{%- endmacro %}


{# One row for each spelling in `relation`, with the commonest spelling of the same letters. #}
{% macro commonest_spellings(relation, column, weight='count(*)') -%}
    select
        {{ column }} as spelling,
        first_value({{ column }}) over (
            partition by {{ engine().case_folded % column }}
            order by {{ weight }} desc, {{ bytewise(column) }} asc
        ) as label
    from {{ relation }}
    where {{ column }} is not null
    group by {{ column }}
{%- endmacro %}


{# These look the same: an accent as one character or two, and a space that does not break. #}
{% macro plain_label(text) -%}
    replace({{ engine().composed % text }}, '{{ '\xa0' }}', ' ')
{%- endmacro %}
