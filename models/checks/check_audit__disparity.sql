-- A finding is raised only when its whole interval is outside the fair range, and is clear only when it is back
-- inside, so a steady disparity does not flap.
-- depends_on: {{ ref('bias_audit', 'int_audit__list_errors') }}
with

-- These put the excess itself in doubt. The top slots show another measure, so they keep no finding open.
doubted as (
    select distinct
        algorithms.experiment,
        algorithms.algorithm,
        caveats.group_attribute,
        caveats.user_group,
        caveats.category
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }} as caveats
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on caveats.view_key = algorithms.view_key
    where caveats.can_hide and caveats.caveat != 'top_slots'
),

cells as (
    select
        cells.{{ (of_a_group() + ['category', 'verdict']) | join(', cells.') }},
        cells.excess_disparity as estimate,
        cells.excess_ci_low as ci_low,
        cells.excess_ci_high as ci_high,
        settings.tolerance as allowed,
        abs(cells.output_preference_ratio - cells.expected_preference_ratio) as share_change,
        {{ least_change('cells', 'settings') }} as least_change,
        cells.verdict in ('amplified', 'dampened', 'introduced') as is_flagged,
        {{ is_finding('cells', 'settings') }} as is_large,
        {{ is_finding('cells', 'settings', times=2) }} as is_twice_as_large,
        cells.user_count >= settings.min_group_size as has_enough_users,
        cells.verdict = 'calibrated' or (cells.verdict in ('inconclusive', 'within_drift') and {{ is_inside('cells') }})
            as is_inside,
        doubted.experiment is not null as is_doubted
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    left join doubted on {{ same_mart_cell('cells', 'doubted') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

results as (
    select
        *,
        'disparity' as check_name,
        case
            when is_flagged and is_large then 'raised'
            when not is_doubted and (is_inside or (has_enough_users and share_change < least_change)) then 'clear'
            else 'unsure'
        end as outcome,
        -- Also where it is not enough to raise a finding, but is still clearly on one side of 0.
        case
            when is_flagged and is_large then case when verdict = 'dampened' then 'down' else 'up' end
            when verdict = 'too_few_users' then null
            when ci_low > 0 or verdict = 'introduced' then 'up'
            when ci_high < 0 then 'down'
        end as direction,
        -- A cell that is still flagged must fall well under the minimum, or it would flap there. And the system may
        -- have caused the drift, so a drift that grows resolves nothing.
        (is_flagged or verdict = 'within_drift') and case
            when is_large then not is_twice_as_large and ci_low is not null
            else share_change >= least_change / 2
        end as is_marginal
    from cells
)

{{ check_rows('results', of_a_group() + ['category', 'verdict', 'direction', 'share_change'] + with_an_interval()) }}
