{# A label inside a sentence. One with right-to-left text is fenced, or it would reorder our words. #}
{% macro isolated(label) -%}
    case
        when {{ matches(label, '(.|\\s)*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202a-\u202e\u2066-\u2069](.|\\s)*') }}
            then '{{ '\u2068' }}' || {{ replace_pattern(label, '[\u202a-\u202e\u2066-\u2069]', '') }} || '{{ '\u2069' }}'
        else {{ label }}
    end
{%- endmacro %}


{# A name of the user's own, in quotation marks, so that it does not read as one of our words. #}
{% macro marked(label) -%}
    '“' || {{ isolated(label) }} || '”'
{%- endmacro %}


{# Such as: gender “F” and age “young”. `link` is the SQL of what stands between an attribute and its label. #}
{% macro labels_in_words(cell, settings, link="' '") -%}
    {#- The searches try pairs, so one plus sign is always possible. -#}
    {%- set plus_counts = [1] -%}
    {%- for attributes in settings.experiments.values() | sum('groups', []) -%}
        {%- do plus_counts.append((attributes | join('+')).count('+')) -%}
    {%- endfor -%}
    case
    {%- for count in plus_counts | unique if count %}
        {%- set pattern = (['[^+]*'] * (count + 1)) | join('[+]') %}
        when {{ matches(cell ~ '.group_attribute', pattern) }} and {{ matches(cell ~ '.user_group', pattern) }}
            then {% for part in range(1, count + 2) %}
                {{ "|| ' and ' ||" if not loop.first }} {{ isolated("split_part(%s.group_attribute, '+', %d)" % (cell, part)) }}
                || {{ link }} || {{ marked("split_part(%s.user_group, '+', %d)" % (cell, part)) }}
            {%- endfor %}
    {%- endfor %}
        else {{ isolated(cell ~ '.group_attribute') }} || {{ link }} || {{ marked(cell ~ '.user_group') }}
    end
{%- endmacro %}


{# A finding in one sentence, which the reports word alike. The last two arguments are SQL. #}
{% macro headline_of(cell, settings, is_of_lists, is_closed) -%}
    {%- set category, expected = marked(cell ~ '.category'), cell ~ '.expected_preference_ratio' -%}
    {%- set moved = 'abs(%s.output_preference_ratio - %s)' % (cell, expected) -%}
    {#- A gap calls for decimals beside a target, and elsewhere if it is a twentieth of what was expected. -#}
    {%- set gap = "case when %s < 1e-9 or (%s.yardstick in ('history', 'catalog') and %s < %s / 20) then 1 else %s end"
        % (moved, cell, moved, expected, moved) -%}
    {%- set system = marked(cell ~ '.algorithm')
        ~ (" || ' in ' || " ~ marked(cell ~ '.experiment') if settings.experiments | length > 1) -%}
    case
        when {{ cell }}.group_attribute = 'all' then 'Across all users'
        else
            case when {{ is_of_lists }} then 'For lists where ' else 'For users with ' end
            || {{ labels_in_words(cell, settings, "case when %s then ' is ' else ' ' end" % is_of_lists) }}
    end || ', ' || case
        {#- `own`, `true` and `under 1980` alone do not say of what. #}
        {%- for name, experiment in settings.experiments.items() if experiment.own_column %}
        when {{ cell }}.experiment = {{ text_literal(name) }}
            then {{ cell }}.category || '-' || {{ isolated(text_literal(experiment.own_column)) }} || ' content'
        {%- endfor %}
        when {{ matches(cell ~ '.category', 'true|false|yes|no|-?[0-9].*|under [^ ]+', ignore_case=true) }}
            then case {{ cell }}.experiment
            {%- for name, experiment in settings.experiments.items() %}
                when {{ text_literal(name) }} then {{ text_literal(experiment.taxonomy or 'category') }}
            {%- endfor %}
                else 'category'
            end || ' ' || {{ category }}
        else {{ category }}
    end || case
        when {{ cell }}.verdict is null or {{ cell }}.verdict = 'too_few_users'
            then ' under ' || {{ system }} || ' can no longer be measured'
        else ' is ' || {{ rounded_percent(cell ~ '.output_preference_ratio', gap) }} || ' of what ' || {{ system }} || ' shows, ' || case
            {#- They may well have chosen it. #}
            when {{ cell }}.verdict = 'introduced' and {{ cell }}.caveats like '%unavailable_shown%' then 'where none was expected'
            when {{ cell }}.yardstick in ('history', 'catalog')
                then 'and ' || {{ rounded_percent(expected, gap) }} || case
                    when {{ cell }}.yardstick = 'catalog' then ' of the catalogue'
                    else
                        case when {{ is_of_lists }} then ' of what their users chose' else ' of what they chose' end
                        || case when {{ is_closed }} then ' and could be shown' else '' end
                end
            else
                'against a target of ' || coalesce(replace(nullif({{ cell }}.yardstick, 'target'), '_', ' ') || ' ', '')
                || {{ plain_percent('round(cast(%s as decimal(9, 8)), 4)' % expected) }}
        end
    end || '.'
{%- endmacro %}


{# A cell's excess in the audit, and under a variant. #}
{% macro both_excesses(cell) -%}
    {{ marked(cell ~ '.category') }}
    || coalesce(' is off by ' || {{ signed_percent(cell ~ '.main_excess_disparity') }}, ' is expected in no slot') || case
        when {{ cell }}.group_attribute = 'all' then ' for everyone'
        else ' for users with ' || {{ labels_in_words(cell, audit_settings()) }}
    end || ', but ' || coalesce(
        {{ signed_percent(cell ~ '.excess_disparity') }},
        case when {{ cell }}.main_excess_disparity is null then 'shown' else 'not chosen at all' end
    )
{%- endmacro %}


{# 1234567 as 1,234,567. #}
{% macro with_commas(count) -%}
    reverse({{ replace_pattern(replace_pattern('reverse(' ~ as_text('cast(%s as bigint)' % count) ~ ')', '([0-9]{3})', '\\1,'), ',$', '') }})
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


{# A share with as many decimals as it takes to show it, and its `gap` to another. The reports round alike. #}
{% macro rounded_percent(share, gap) -%}
    {%- set size = 'least(nullif(%s, 0), nullif(%s, 0) / 3, nullif(1 - %s, 0) * 1.5)' % (gap, share, share) -%}
    {%- set scale = 'case when coalesce(%s, 1) > 0.015 then 100 when %s > 0.0015 then 1000 when %s > 0.00015 then 10000 else 1000000 end' % (size, size, size) -%}
    {{ plain_percent('floor((%s) * %s + 0.500001) / %s' % (scale, share, as_float(scale))) }}
{%- endmacro %}


{# One of the judge's rows with its size, as in: “Horror” for users with gender “F” under “live” (+95%). #}
{% macro accepted_in_words(row) -%}
    coalesce({{ marked(row ~ '.category') }}, {{ row }}.check_name)
    || case when {{ row }}.user_group = 'all' then '' else ' for users with ' || {{ labels_in_words(row, audit_settings()) }} end
    || ' under ' || {{ marked(row ~ '.algorithm') }} || coalesce(
        ' (' || {{ signed_percent(row ~ '.estimate') }} || ')',
        ' (' || substring({{ signed_percent(row ~ '.share_change') }}, 2) || ' of the slots)', ''
    )
{%- endmacro %}


{# Those in which some users chose what they cannot be shown. #}
{% macro closed_experiments() -%}
    select distinct experiment from {{ ref('bias_audit', 'int_audit__left_out') }}
    where problem = 'choice_unavailable' and case_count > 0
{%- endmacro %}
