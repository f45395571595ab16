{# The reasons for which int_audit__account leaves out a slot that was shown. #}
{% macro reasons_for_slots() %}
    {{ return(['no_history', 'outside_cohort', 'unknown_item', 'other_category', 'unweighted']) }}
{% endmacro %}


{# The slots within list_length, of a row of that account. #}
{% macro shown_slots(account) -%}
    ({{ account }}.judged_slot_count{% for reason in reasons_for_slots() %} + {{ account }}.{{ reason }}_slot_count{% endfor %})
{%- endmacro %}
