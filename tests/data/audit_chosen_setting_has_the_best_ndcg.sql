-- Python chooses the setting and SQL measures the trials. The two must agree.
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm
from {{ ref('bias_audit', 'tuning_trials') }}
where is_eligible
group by experiment, algorithm
having max(case when is_chosen then validation_ndcg end) < max(validation_ndcg) - 1e-9
