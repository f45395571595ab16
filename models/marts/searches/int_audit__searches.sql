-- What the searches found. Slices and steps are adjusted together, so they share one allowance for false alarms.
{% set columns %}
    experiment, algorithm, group_attribute, user_group, category, p_value, is_large,
    excess_disparity, excess_ci_low, excess_ci_high,
    baseline_excess_disparity, baseline_excess_ci_low, baseline_excess_ci_high
{% endset %}

with

searched as (
    select
        {{ columns }},
        'hidden_split' as check_name,
        true as withholds,
        1 as period_share
    from {{ ref('bias_audit', 'int_audit__slices') }}

    union all
    select
        {{ columns }},
        'recent_change' as check_name,
        is_diluted as withholds,
        period_share
    from {{ ref('bias_audit', 'int_audit__steps') }}
)

select
    adjusted.*,
    coalesce(adjusted.is_beyond_chance and adjusted.is_large, false) as is_found,
    -- Beyond the baseline's by the tolerance and by chance, with the margins combined as in disparity_gaps.
    algorithms.baseline_view_key is not null and coalesce(case
        {% for sign, own, other in [(1, 'low', 'high'), (-1, 'high', 'low')] %}
            when sign(adjusted.excess_disparity) = {{ sign }}
                then {{ sign }} * (adjusted.excess_disparity - adjusted.baseline_excess_disparity) > greatest(
                    settings.tolerance, sqrt(
                        power(adjusted.excess_disparity - adjusted.excess_ci_{{ own }}, 2)
                        + power(adjusted.baseline_excess_ci_{{ other }} - adjusted.baseline_excess_disparity, 2)
                    )
                )
        {% endfor %}
    end, true) as is_worse_than_baseline
from ({{ with_q_values('searched') }}) as adjusted
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    on {{ same(['experiment', 'algorithm'], 'adjusted', 'algorithms') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
