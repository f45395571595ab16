{# A label inside a sentence. One with right-to-left text is fenced, or it would reorder our words. #}
{% macro isolated(label) -%}
    case
        when {{ matches(label, '(.|\\s)*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202a-\u202e\u2066-\u2069](.|\\s)*') }}
            then '{{ '\u2068' }}' || {{ replace_pattern(label, '[\u202a-\u202e\u2066-\u2069]', '') }} || '{{ '\u2069' }}'
        else {{ label }}
    end
{%- endmacro %}


{% macro group_in_words(cell) -%}
    case
        when {{ cell }}.group_attribute = 'all' then 'users'
        else 'users with ' || {{ isolated(cell ~ '.group_attribute') }} || ' ' || {{ isolated(cell ~ '.user_group') }}
    end
{%- endmacro %}


{# 0.456 as +46%. #}
{% macro signed_percent(value) -%}
    (case when {{ value }} < -0.005 then '-' when {{ value }} < 0.005 then '' else '+' end
    || cast(floor(100 * abs({{ value }}) + 0.500001) as bigint) || '%')
{%- endmacro %}
