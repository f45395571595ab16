-- How much less relevant a group's lists are than the baseline's, and than those of others who are as active.
{% set columns = of_a_group() | join(', ') ~ ', verdict, distance, distance_low, distance_high, allowed' %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

changes as (
    select {{ shortfall_columns('changes', 'settings.tolerance', 'other_scored_count') }}
    from {{ ref('bias_audit', 'int_audit__relevance_changes') }} as changes
    cross join settings
),

-- Four fifths, as in the rule for hiring.
gaps as (
    select {{ shortfall_columns('gaps', as_float(0.2)) }}
    from {{ ref('bias_audit', 'int_audit__relevance_gaps') }} as gaps
    cross join settings
),

shortfalls as (
    select
        'relevance' as check_name,
        {{ columns }},
        doubts,
        is_doubt_lifted,
        is_doubt_lifted and verdict = 'raised' as is_worse_than_baseline,
        case when is_doubt_lifted or verdict = 'too_few_users' then verdict else 'inconclusive' end as given_verdict
    from ({{ with_baseline('changes') }}) as compared

    union all
    select
        'relevance_gap' as check_name,
        {{ columns }},
        doubts,
        is_doubt_lifted,
        is_worse_than_baseline,
        verdict as given_verdict
    from ({{ with_baseline('gaps') }}) as compared
),

results as (
    select
        check_name,
        {{ of_a_group() | join(', ') }},
        given_verdict as verdict,
        case when given_verdict in ('raised', 'clear') then given_verdict else 'unsure' end as outcome,
        distance as estimate,
        distance_low as ci_low,
        distance_high as ci_high,
        allowed,
        given_verdict = 'raised' and distance_low <= 2 * allowed as is_marginal,
        is_worse_than_baseline,
        doubts,
        is_doubt_lifted
    from shortfalls
)

{{ check_rows('results', of_a_group() + with_an_interval() + [
    'verdict', 'is_worse_than_baseline', 'doubts', 'is_doubt_lifted',
]) }}
