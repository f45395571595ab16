{# The one shape of a check's rows. docs/architecture.md says what each column holds. #}
{% macro check_columns_and_defaults() %}
    {{ return({
        'check_name': ('text', none),
        'experiment': ('text', none),
        'algorithm': ('text', 'null'),
        'group_attribute': ('text', "'all'"),
        'user_group': ('text', "'all'"),
        'category': ('text', 'null'),
        'outcome': ('text', none),
        'verdict': ('text', "replace(outcome, 'unsure', 'inconclusive')"),
        'direction': ('text', "case when outcome = 'raised' then 'up' end"),
        'estimate': ('number', 'null'),
        'ci_low': ('number', 'null'),
        'ci_high': ('number', 'null'),
        'allowed': ('number', 'null'),
        'share_change': ('number', 'null'),
        'is_marginal': ('flag', 'false'),
        'is_worse_than_baseline': ('flag', 'false'),
        'can_fail': ('flag', 'true'),
        'doubts': ('text', 'null'),
        'is_doubt_lifted': ('flag', 'true'),
    }) }}
{% endmacro %}


{# The last select of a check. `rows` has check_name, experiment, outcome and these further columns. #}
{% macro check_rows(rows, columns) -%}
    {{ config(materialized='view', enabled=audit_settings().is_enabled) }}
    {{ in_the_shape_of_checks(rows, columns) }}
{%- endmacro %}


{% macro in_the_shape_of_checks(rows, columns) -%}
    {%- set casts = {'text': engine().text, 'number': engine().float, 'flag': 'cast(%s as boolean)'} -%}
    select
    {%- for name, (kind, default) in check_columns_and_defaults().items() %}
        {%- set own = 'coalesce(%s, %s)' % (name, default) if kind == 'flag' else name %}
        {{ casts[kind] % (own if default is none or name in columns else default) }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from {{ rows }}
{%- endmacro %}


{# For a check that the settings rule out, so that what it would read is not built. #}
{% macro no_check_rows() -%}
    {%- do runs_after('int_audit__experiments') -%}
    {%- set kinds = {} -%}
    {%- for name, (kind, _) in check_columns_and_defaults().items() -%}
        {%- do kinds.update({name: kind}) -%}
    {%- endfor -%}
    {{ literal_rows(kinds, []) }}
{%- endmacro %}


{# The keys of a group, which most checks have a row for. #}
{% macro of_a_group() %}
    {{ return(['experiment', 'algorithm', 'group_attribute', 'user_group']) }}
{% endmacro %}


{# The columns of a check that has a size, an interval and a limit. #}
{% macro with_an_interval() %}
    {{ return(['estimate', 'ci_low', 'ci_high', 'allowed', 'is_marginal']) }}
{% endmacro %}


{# What a row is about, as one text to join on, though a key may be null. #}
{% macro place_key(row) -%}
    concat_ws({{ text_literal('\x1f') }}
    {%- for key in of_a_group() + ['category'] %}, coalesce({{ row }}.{{ key }}, ''){% endfor %})
{%- endmacro %}


{# A row's figures as distances from 0 on one side: its `size`, and the `near` and `far` ends of its interval. #}
{% macro towards(direction, row, end) -%}
    {%- set up, down = {'size': ('estimate', 'estimate'), 'near': ('ci_low', 'ci_high'), 'far': ('ci_high', 'ci_low')}[end] -%}
    (case when {{ direction }} = 'down' then -{{ row }}.{{ down }} else {{ row }}.{{ up }} end)
{%- endmacro %}


{# Repeats each row of `rows` for each way to read its comparison, with whether it is clearly further from fair than the
   baseline's: by more than is allowed, and with the intervals apart. They have `distance`, `distance_low` and `distance_high`. #}
{% macro with_baseline(rows, condition='true') -%}
    select
        own.*,
        arms.doubts,
        coalesce(arms.is_doubt_lifted, true) as is_doubt_lifted,
        coalesce(
            arms.is_doubt_lifted and baseline.verdict != 'too_few_users'
            and own.distance - greatest(baseline.distance, 0) > own.allowed and own.distance_low > baseline.distance_high,
            false
        ) as is_worse_than_baseline
    from {{ rows }} as own
    left join {{ ref('bias_audit', 'int_audit__arm_doubts') }} as arms on {{ same(of_a_group(), 'own', 'arms') }} and {{ condition }}
    left join {{ rows }} as baseline
        on arms.baseline_algorithm = baseline.algorithm and {{ same(['experiment', 'group_attribute', 'user_group'], 'own', 'baseline') }}
{%- endmacro %}
