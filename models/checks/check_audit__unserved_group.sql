-- How much less a group is served than under the baseline, or than other users are.
with

results as (
    select
        *,
        'unserved_group' as check_name,
        case when verdict in ('raised', 'clear') then verdict else 'unsure' end as outcome,
        distance as estimate,
        distance_low as ci_low,
        distance_high as ci_high,
        verdict = 'raised' and distance_low <= 2 * allowed as is_marginal
    from {{ ref('bias_audit', 'int_audit__shortfalls') }}
)

{{ check_rows('results', of_a_group() + with_an_interval() + ['verdict', 'is_worse_than_baseline']) }}
