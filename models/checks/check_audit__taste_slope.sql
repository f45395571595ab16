-- How far a group's slope lies outside its fair range, which ends at 1. A flat one counts as below 0.
with

-- The reliability is estimated together with the slope, and any other start is taken as it is.
fits as (
    select
        *,
        case when fair_slope < reliability then slope_ci_low - fair_slope else slope_gap_ci_low end as gap_low,
        case when fair_slope < reliability then slope_ci_high - fair_slope else slope_gap_ci_high end as gap_high
    from {{ ref('bias_audit', 'taste_fit') }}
),

withheld as (
    select distinct {{ of_a_group() | join(', ') }}
    from {{ ref('bias_audit', 'bias_disparity') }}
    where is_all_clear_withheld
),

distances as (
    select
        fits.{{ of_a_group() | join(', fits.') }},
        fits.slope_verdict as verdict,
        greatest(fits.taste_slope - 1, fits.fair_slope - fits.taste_slope) as distance,
        greatest(fits.slope_ci_low - 1, -fits.gap_high) as distance_low,
        greatest(fits.slope_ci_high - 1, -fits.gap_low) as distance_high,
        withheld.experiment is not null as is_withheld,
        settings.tolerance as allowed
    from fits
    left join withheld on {{ same(of_a_group(), 'fits', 'withheld') }}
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
            when verdict != 'too_few_users' and distance_high <= allowed and not is_withheld then 'clear'
            else 'unsure'
        end as outcome,
        case verdict when 'flattened' then 'down' when 'exaggerated' then 'up' end as direction,
        case when verdict = 'flattened' then -distance else distance end as estimate,
        case when verdict = 'flattened' then -distance_high else distance_low end as ci_low,
        case when verdict = 'flattened' then -distance_low else distance_high end as ci_high,
        -- The system may have caused the drift, so a drift that grows resolves nothing.
        verdict = 'within_drift' or (distance_high > allowed and distance_low <= 2 * allowed) as is_marginal
    from ({{ with_baseline('distances') }}) as compared
)

{{ check_rows('results', of_a_group() + with_an_interval() + [
    'verdict', 'direction', 'is_worse_than_baseline', 'doubts', 'is_doubt_lifted',
]) }}
