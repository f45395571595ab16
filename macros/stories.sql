{# The parts of the models that gather findings into problems. docs/method.md has the rules. #}

{# A slice's first three attributes and labels. A label that holds a plus cannot be told apart, and gives none. #}
{% macro slice_parts() -%}
    {%- for part in [1, 2, 3] %}
    case
        when group_attribute = 'all' then null
        when position('+' in group_attribute) = 0 then {{ 'group_attribute' if part == 1 else 'null' }}
        when length(group_attribute) - length(replace(group_attribute, '+', '')) = length(user_group) - length(replace(user_group, '+', ''))
            then nullif(split_part(group_attribute, '+', {{ part }}), '')
    end as attribute_{{ part }},
    case when position('+' in group_attribute) = 0 then user_group else split_part(user_group, '+', {{ part }}) end
        as label_{{ part }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# What a cell must carry of itself, and again of the round's head, as `next_NAME`. #}
{% macro columns_of_a_push() %}
    {{ return([
        'group_attribute', 'user_group', 'category', 'is_worse_than_baseline', 'is_accepted', 'slot_share', 'expected_share',
        'attribute_1', 'label_1', 'attribute_2', 'label_2', 'attribute_3', 'label_3',
    ]) }}
{% endmacro %}


{# The most of a cell's slots that can lie in the head's slice. #}
{% macro largest_overlap() -%}
    case
        when
            (group_attribute = next_group_attribute and user_group != next_user_group)
            {%- for own in [1, 2, 3] %}{% for other in [1, 2, 3] %}
            or (attribute_{{ own }} = next_attribute_{{ other }} and label_{{ own }} != next_label_{{ other }})
            {%- endfor %}{% endfor %}
            then 0
        when next_slot_share < slot_share then next_slot_share / slot_share
        else 1
    end
{%- endmacro %}


{# How far a cell's share moves for each point that the head's category gains in the same lists. The gain is made of
   that category's items, of which `shared_share` are in the cell's too, and all other items give way in proportion.
   Unless all of them are, the gain may be made of the others alone, which is what a cell on the other side is held against. #}
{% macro spill() -%}
    case
        when category != next_category
            then (case when side * next_residual < 0 and shared_share < 0.999 * own_share then 0 else shared_share end - expected_share)
                / greatest(own_share - next_expected_share, 0.01)
        -- A push may add the same points to every group, or the same proportion.
        when expected_share > next_expected_share and next_expected_share > 0 then expected_share / next_expected_share
        else 1
    end
{%- endmacro %}


{# Whether the problems so far leave a cell unexplained: over half of its move is left, and would be a finding. #}
{% macro is_unexplained() -%}
    (not is_head and (own_effect <= 0 or (size - residual * side < room and residual * side > size / 2)))
{%- endmacro %}


{# The rows of audit_story_history from the run that this one is compared with. #}
{% macro earlier_members() -%}
    select stored.*, {{ place_key('stored') }} as place_key
    from {{ ref('bias_audit', 'audit_story_history') }} as stored
    inner join {{ ref('bias_audit', 'int_audit__earlier_runs') }} as runs
        on {{ same(['experiment', 'run_id'], 'stored', 'runs') }} and runs.run_age = 1
{%- endmacro %}


{# A problem is as open as the most open of its members. #}
{% macro state_order(state) -%}
    case {{ state }} when 'open' then 1 when 'pending' then 2 when 'unconfirmed' then 3 else 4 end
{%- endmacro %}


{# Whether a row of the judge is the one that gives its status to a cell that was `found_as` that check. #}
{% macro is_judged_by(cell, judged) -%}
    {{ cell }}.found_as = {{ judged }}.check_name and {{ same(['experiment', 'algorithm', 'group_attribute'], cell, judged) }}
    and case when {{ cell }}.found_as = 'hidden_split' then 'all' else {{ cell }}.user_group end = {{ judged }}.user_group
    and {{ cell }}.category = coalesce({{ judged }}.category, {{ cell }}.category)
{%- endmacro %}


{# How much further off a row is than the baseline. To undo the baseline's own excess is no part of a problem. #}
{% macro beyond_the_baseline(row) -%}
    {%- set own, baseline = row ~ '.excess_disparity', row ~ '.baseline_excess_disparity' -%}
    ({{ own }} - case when {{ own }} * {{ baseline }} > 0 then {{ baseline }} else 0 end)
{%- endmacro %}
