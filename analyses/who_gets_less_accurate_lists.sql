-- Which groups get less accurate lists than everyone else?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    user_count,
    ndcg,
    other_ndcg,
    ci_low,
    ci_high,
    q_value
from {{ ref('bias_audit', 'accuracy_gaps') }}
where gap < 0
order by gap
