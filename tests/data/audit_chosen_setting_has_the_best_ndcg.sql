-- Python chooses the setting and SQL measures the trials. One must be chosen, and it must be the best.
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm
from {{ ref('bias_audit', 'tuning_trials') }}
where is_eligible
group by experiment, algorithm
having
    {{ count_if('is_chosen') }} != 1
    -- The only eligible setting is chosen even where there is nothing to validate on.
    or (
        count(*) > 1
        and not coalesce(max(case when is_chosen then validation_ndcg end) >= max(validation_ndcg) - 1e-9, false)
    )
