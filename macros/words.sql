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


{# 0.125 as 12.5%, with no more decimals than it has, up to four. #}
{% macro plain_percent(value) -%}
    ({{ replace_pattern(as_text('cast(100 * (' ~ value ~ ') as decimal(14, 4))'), '[.]?0+$', '') }} || '%')
{%- endmacro %}


{# A share with as many decimals as it takes to show it, and its `gap` to another. As percent() in reports/wording.py. #}
{% macro rounded_percent(share, gap) -%}
    {%- set size = 'least(nullif(%s, 0), nullif(%s, 0) / 3, nullif(1 - %s, 0) * 1.5)' % (gap, share, share) -%}
    {%- set scale = 'case when coalesce(%s, 1) > 0.015 then 100 when %s > 0.0015 then 1000 when %s > 0.00015 then 10000 else 1000000 end' % (size, size, size) -%}
    {{ plain_percent('floor((%s) * %s + 0.500001) / %s' % (scale, share, as_float(scale))) }}
{%- endmacro %}


{# One of the judge's rows with its size, as in "Horror for users with gender F under live (+95%)". #}
{% macro accepted_in_words(row) -%}
    coalesce({{ isolated(row ~ '.category') }}, {{ row }}.check_name)
    || case when {{ row }}.user_group = 'all' then '' else ' for ' || {{ group_in_words(row) }} end
    || ' under ' || {{ isolated(row ~ '.algorithm') }} || coalesce(
        ' (' || {{ signed_percent(row ~ '.estimate') }} || ')',
        ' (' || substring({{ signed_percent(row ~ '.share_change') }}, 2) || ' of the slots)', ''
    )
{%- endmacro %}
