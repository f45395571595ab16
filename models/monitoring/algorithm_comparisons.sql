select
    comparisons.experiment,
    comparisons.algorithm,
    comparisons.group_attribute,
    comparisons.user_group,
    comparisons.category,
    comparisons.baseline_algorithm,
    comparisons.user_count,
    comparisons.baseline_user_count,
    comparisons.excess_disparity,
    comparisons.baseline_excess_disparity,
    comparisons.excess_difference,
    comparisons.ci_low,
    comparisons.ci_high,
    comparisons.p_value,
    comparisons.q_value,
    judged.verdict,
    comparisons.share_difference,
    arms.shared_day_share,
    judged.gate_reason is not null as is_breach,
    comparisons.user_count * abs(comparisons.share_difference) as impact,
    judged.is_doubt_lifted and judged.verdict != 'too_few_users'
    and (comparisons.is_beyond_tolerance or judged.verdict = 'worse') as has_changed,
    judged.is_accepted,
    judged.is_doubt_lifted as is_comparable
from {{ ref('bias_audit', 'int_audit__comparisons') }} as comparisons
inner join {{ ref('bias_audit', 'int_audit__judged') }} as judged
    on {{ same_mart_cell('comparisons', 'judged') }} and judged.check_name = 'regression'
left join {{ ref('bias_audit', 'int_audit__arms') }} as arms
    on comparisons.view_key = arms.view_key and arms.group_attribute = 'all'
