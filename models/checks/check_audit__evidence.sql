-- Everyone must be judged, and so must nine tenths of each attribute's users, or half in a gate on regressions.
-- Verdicts that only a caveat withholds count.
with

unjudged as (
    select
        evidence.experiment,
        evidence.algorithm,
        evidence.group_attribute,
        {{ ratio(
            'sum(case when evidence.needed_user_count is null then 0 else evidence.user_count end)', 'sum(evidence.user_count)'
        ) }} as estimate,
        {{ as_float('case when experiments.is_compared then 0.5 else 0.1 end') }} as allowed
    from {{ ref('bias_audit', 'int_audit__evidence') }} as evidence
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on evidence.experiment = experiments.experiment
    group by evidence.experiment, evidence.algorithm, evidence.group_attribute, experiments.is_compared
),

results as (
    select
        *,
        'evidence' as check_name,
        case when estimate > allowed then 'raised' else 'clear' end as outcome,
        estimate as ci_low,
        estimate as ci_high,
        estimate > allowed as is_marginal
    from unjudged
)

{{ check_rows('results', ['algorithm', 'group_attribute'] + with_an_interval()) }}
