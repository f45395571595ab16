{# So the policy's test, which reads these too, can follow this model alone. #}
{% do runs_after('findings', 'algorithm_comparisons') %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

evidence as (
    select
        experiment,
        {{ count_if('is_breach') }} as breach_count,
        0 as judged_count,
        0 as shrunken_count,
        0 as baseline_count
    from {{ ref('bias_audit', 'int_audit__findings') }}
    group by experiment

    union all
    select
        cells.experiment,
        0 as breach_count,
        {{ count_if(
            "cells.verdict != 'too_few_users' and not " ~ is_gate_on_regressions('experiments', 'settings')
        ) }} as judged_count,
        {{ count_if('cells.has_input_shrunk') }} as shrunken_count,
        {{ count_if('cells.is_baseline') }} as baseline_count
    from {{ ref('bias_audit', 'int_audit__judged_cells') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cells.experiment = experiments.experiment
    cross join settings
    group by cells.experiment

    -- A gate on regressions rests on the comparisons alone.
    {% if audit_settings().policy.fail_on == 'regression' %}
    union all
    select
        experiment,
        {{ count_if('is_breach') }} as breach_count,
        {{ count_if("verdict != 'too_few_users'") }} as judged_count,
        0 as shrunken_count,
        0 as baseline_count
    from {{ ref('bias_audit', 'algorithm_comparisons') }}
    group by experiment
    {% endif %}
),

checks as (
    select
        experiment,
        {{ count_if("gate_reason = 'breach'") }} as breach_count,
        {{ count_if("gate_reason = 'all_clear_withheld'") }} as withheld_count,
        {{ count_if("gate_reason = 'not_enough_evidence'") }} as unproven_count
    from {{ ref('bias_audit', 'checks') }}
    group by experiment
),

judged as (
    select
        experiments.experiment,
        cast(coalesce(sum(evidence.breach_count), 0) + coalesce(max(checks.breach_count), 0) as bigint) as breach_count,
        case
            when sum(evidence.breach_count) > 0 or max(checks.breach_count) > 0 then 'breach'
            when ages.is_too_old then 'logs_too_old'
            when settings.require_evidence and coalesce(sum(evidence.judged_count), 0) = 0 then 'nothing_judged'
            when max(checks.withheld_count) > 0 then 'all_clear_withheld'
            when settings.require_evidence and sum(evidence.shrunken_count) > 0 then 'input_shrank'
            when max(checks.unproven_count) > 0 then 'not_enough_evidence'
        end as reason,
        ages.age_days,
        ages.is_too_old,
        sum(evidence.baseline_count) > 0 as is_baseline
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    left join evidence on experiments.experiment = evidence.experiment
    left join checks on experiments.experiment = checks.experiment
    inner join {{ ref('bias_audit', 'int_audit__log_ages') }} as ages on experiments.experiment = ages.experiment
    cross join settings
    group by experiments.experiment, settings.require_evidence, ages.is_too_old, ages.age_days
)

select
    experiment,
    reason is null as is_passed,
    reason,
    breach_count,
    age_days,
    coalesce(is_baseline, false) as is_baseline,
    is_too_old
from judged
