-- Everyone must be judged, and so must half of each attribute's users. Verdicts that only a caveat withholds count.
with

unjudged as (
    select
        experiment,
        algorithm,
        group_attribute,
        {{ ratio('sum(case when needed_user_count is null then 0 else user_count end)', 'sum(user_count)') }}
            as estimate
    from {{ ref('bias_audit', 'int_audit__evidence') }}
    group by experiment, algorithm, group_attribute
),

results as (
    select
        *,
        'evidence' as check_name,
        case when estimate > 0.5 then 'raised' else 'clear' end as outcome,
        estimate as ci_low,
        estimate as ci_high,
        0.5 as allowed,
        estimate > 0.5 as is_marginal
    from unjudged
)

{{ check_rows('results', ['algorithm', 'group_attribute'] + with_an_interval()) }}
