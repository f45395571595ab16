{# How a message spells a setting. These five are a project's spelling. The call and `bias-audit check` put their own in
   their place, from terms.py. A path is a list, such as ['audit_inputs', 'items', 'sheet']. #}
{% macro setting_name(path) -%}
    {%- for key in path %}{{ '[%d]' % key if key is integer else ('.' if not loop.first) ~ key }}{% endfor -%}
{%- endmacro %}

{# A clause. `value` is written as JSON. #}
{% macro set_setting(path, value) -%}
    set {{ setting_name(path) }} to {{ value }}
{%- endmacro %}

{% macro give_input(name) -%}
    Add {{ name }}: {path: {{ name }}.csv} to audit_inputs.
{%- endmacro %}

{% macro map_column(input_name, ours) -%}
    Map it in {{ input_setting(input_name, 'columns') }}, as {{ '{' ~ ours }}: NAME}
{%- endmacro %}

{% macro yaml_hint(text) -%}
    {{ text }}
{%- endmacro %}


{% macro input_setting(name) -%}
    {{ setting_name(['audit_inputs', name] + varargs | list) }}
{%- endmacro %}


{# The start of a sentence. #}
{% macro set_input_option(name, option, value) -%}
    {%- set clause = set_setting(['audit_inputs', name, option], value) -%}
    {{ clause[0] | upper ~ clause[1:] }}
{%- endmacro %}


{# SQL for a text whose last … stands for `value`, which is SQL. #}
{% macro filled_in(text, value) -%}
    {%- set before, after = text.rsplit('…', 1) -%}
    {{ text_literal(before) }} || {{ value }} || {{ text_literal(after) }}
{%- endmacro %}


{# SQL for the name of the input that `column` names. #}
{% macro input_setting_of(column) -%}
    case {{ column }} {% for name in audit_constants().columns %}when '{{ name }}' then {{ text_literal(input_setting(name)) }} {% endfor %}end
{%- endmacro %}


{# SQL for the name of the experiment that `column` names, or of one of its keys. With a `value`, which is SQL for its
   JSON, it is the clause that sets the key. #}
{% macro experiment_setting_of(column, key=none, value=none) -%}
    case {{ column }}
    {%- for name in audit_settings().experiments %}
        {%- set path = ['audit_experiments', name] + ([key] if key else []) %}
        when {{ text_literal(name) }} then {{ filled_in(set_setting(path, '…'), value) if value else text_literal(setting_name(path)) }}
    {%- endfor %}
    end
{%- endmacro %}
