-- How far a group's slope lies outside the fair range, from the reliability to 1. A flat one counts as below 0.
with

distances as (
    select
        fits.{{ of_a_group() | join(', fits.') }},
        fits.slope_verdict as verdict,
        greatest(fits.taste_slope - 1, fits.reliability - fits.taste_slope) as distance,
        greatest(fits.slope_ci_low - 1, -fits.slope_gap_ci_high) as distance_low,
        greatest(fits.slope_ci_high - 1, -fits.slope_gap_ci_low) as distance_high,
        settings.tolerance as allowed
    from {{ ref('bias_audit', 'taste_fit') }} as fits
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where fits.slope_verdict is not null
),

results as (
    select
        *,
        'taste_slope' as check_name,
        case
            when verdict in ('flattened', 'exaggerated') then 'raised'
            when verdict = 'faithful' then 'clear'
            else 'unsure'
        end as outcome,
        case verdict when 'flattened' then 'down' when 'exaggerated' then 'up' end as direction,
        case when verdict = 'flattened' then -distance else distance end as estimate,
        case when verdict = 'flattened' then -distance_high else distance_low end as ci_low,
        case when verdict = 'flattened' then -distance_low else distance_high end as ci_high,
        verdict != 'faithful' and distance_low <= 2 * allowed as is_marginal
    from ({{ with_baseline('distances') }}) as compared
)

{{ check_rows('results', of_a_group() + with_an_interval() + [
    'verdict', 'direction', 'is_worse_than_baseline', 'doubts', 'is_doubt_lifted',
]) }}
