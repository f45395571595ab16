{# What the policy makes of a cell, which has a `yardstick`, a `fair_low` and a `fair_high`. A variant's or a stored
   cell takes those from the row `kind`. #}

{% macro is_target(cell) -%}
    coalesce({{ cell }}.yardstick in ('target', 'at_least', 'at_most'), false)
{%- endmacro %}

{# A floor or a ceiling has no tolerance, and only one side. #}
{% macro is_bound(cell) -%}
    coalesce({{ cell }}.yardstick in ('at_least', 'at_most'), false)
{%- endmacro %}

{# The least and the greatest excess that are acceptable, and `times` less 1 tolerances beyond. #}
{% macro lowest_excess(cell, policy, times=1) -%}
    (coalesce({{ cell }}.fair_low, -1e100){{ ' - %d * %s.tolerance' % (times - 1, policy) if times > 1 }})
{%- endmacro %}

{% macro highest_excess(cell, policy, times=1) -%}
    (coalesce({{ cell }}.fair_high, 1e100){{ ' + %d * %s.tolerance' % (times - 1, policy) if times > 1 }})
{%- endmacro %}

{% macro is_fair(excess, cell) -%}
    ({{ excess }} between {{ lowest_excess(cell) }} and {{ highest_excess(cell) }})
{%- endmacro %}

{# Whether only the drift makes a cell's excess fair. #}
{% macro is_within_drift(cell, policy) -%}
    coalesce(
        not {{ is_bound(cell) }} and abs({{ cell }}.excess_disparity) > {{ policy }}.tolerance
        and {{ is_fair(cell ~ '.excess_disparity', cell) }},
        false
    )
{%- endmacro %}

{# The part of a change of share that lies outside the drift of a row of int_audit__cells. #}
{% macro beyond_drift(change, cell) -%}
    {%- set down, up = cell ~ '.expected_preference_ratio * drift_down', cell ~ '.expected_preference_ratio * drift_up' -%}
    (case when {{ change }} > {{ up }} then {{ change }} - {{ up }} when {{ change }} > {{ down }} then 0 else {{ change }} - {{ down }} end)
{%- endmacro %}

{# A move of exactly min_share_change matters, whatever the last bits of its sums are. #}
{% macro least_move(policy) -%}
    ({{ policy }}.min_share_change * (1 - 1e-10))
{%- endmacro %}

{# A target that was named matters however small it is. #}
{% macro least_change(cell, policy) -%}
    (case when {{ is_target(cell) }} then 0 else {{ least_move(policy) }} end)
{%- endmacro %}

{# How far an excess is from the yardstick. Of a floor or a ceiling, only a miss counts. #}
{% macro distance_from(yardstick, excess) -%}
    (case
        when {{ yardstick }} = 'at_least' and {{ excess }} > 0 or {{ yardstick }} = 'at_most' and {{ excess }} < 0 then 0
        else abs({{ excess }})
    end)
{%- endmacro %}

{% macro distance_of(cell) -%}
    {{ distance_from(cell ~ '.yardstick', cell ~ '.excess_disparity') }}
{%- endmacro %}


{# Enough users, a share that moved enough, and an interval wholly outside the fair range. A category
   that was shown but never chosen has no interval, and needs none. #}
{% macro is_finding(cell, policy, times=1, kind=none) -%}
    coalesce(
        {{ cell }}.category_user_count >= {{ policy }}.min_group_size
        and abs({{ cell }}.output_preference_ratio - {{ cell }}.expected_preference_ratio)
            >= {{ times }} * {{ least_change(kind or cell, policy) }}
        and (
            {{ is_introduced(cell, kind) }}
            or {{ cell }}.excess_ci_low > {{ highest_excess(kind or cell, policy, times) }}
            or {{ cell }}.excess_ci_high < {{ lowest_excess(kind or cell, policy, times) }}
        ),
        false
    )
{%- endmacro %}


{% macro is_introduced(cell, kind=none) -%}
    (
        {{ cell }}.expected_preference_ratio = 0 and {{ cell }}.output_preference_ratio > 0
        and {{ kind or cell }}.yardstick is distinct from 'at_least'
    )
{%- endmacro %}


{# Whether a cell's whole interval is fair. #}
{% macro is_inside(cell, kind=none) -%}
    case
        when {{ cell }}.expected_preference_ratio = 0 then not {{ is_introduced(cell, kind) }}
        else {{ is_fair(cell ~ '.excess_ci_low', kind or cell) }} and {{ is_fair(cell ~ '.excess_ci_high', kind or cell) }}
    end
{%- endmacro %}


{# That distance, or null where too few users met the category: it could then be any size. #}
{% macro judged_excess(cell, policy) -%}
    case when {{ cell }}.category_user_count >= {{ policy }}.min_group_size then {{ distance_of(cell) }} end
{%- endmacro %}
