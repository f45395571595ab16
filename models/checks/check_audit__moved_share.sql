-- The share of a group's slots that has moved, less those that other rows account for. Otherwise an accepted finding
-- would fail again as a moved share.
{% set group = of_a_group() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

worse as (
    {% if audit_settings().has_comparisons %}
        select comparisons.* from {{ ref('bias_audit', 'int_audit__comparisons') }} as comparisons
        cross join settings
        where comparisons.verdict = 'worse' and abs(comparisons.share_difference) >= {{ least_move('settings') }}
    {% else %}
        {{ literal_rows(dict(dict.fromkeys(group + ['category'], 'text'), share_difference='number'), []) }}
    {% endif %}
),

-- The cells that are judged one by one: open findings or, in a gate on regressions, those that are worse.
changes as (
    select
        cells.{{ group | join(', cells.') }},
        coalesce(arms.is_doubt_lifted, true) as is_counted_as_lifted,
        cells.expected_preference_ratio,
        cells.verdict != 'too_few_users' and cells.is_all_clear_withheld as is_withheld,
        case
            when experiments.is_compared
                then case when arms.is_doubt_lifted then coalesce(worse.share_difference, 0) else 0 end
            when
                findings.outcome = 'raised' or (
                    previous.is_same_measure and findings.direction = previous.open_direction
                    and {{ is_not_cleared('findings', 'previous') }}
                ) then cells.output_preference_ratio - cells.expected_preference_ratio
            else 0
        end as change
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join {{ ref('bias_audit', 'check_audit__disparity') }} as findings
        on {{ same_mart_cell('cells', 'findings') }}
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cells.experiment = experiments.experiment
    left join {{ ref('bias_audit', 'int_audit__last_results') }} as previous
        on {{ same_mart_cell('cells', 'previous') }} and previous.check_name = 'disparity'
    left join {{ ref('bias_audit', 'int_audit__arm_doubts') }} as arms on {{ same(group, 'cells', 'arms') }}
    left join worse on {{ same_mart_cell('cells', 'worse') }}
),

counted as (
    select
        {{ group | join(', ') }},
        is_counted_as_lifted,
        greatest(sum(greatest(change, 0)), sum(greatest(-change, 0))) / nullif(sum(expected_preference_ratio), 0)
            as share,
        bool_or(is_withheld) as is_withheld
    from changes
    group by {{ group | join(', ') }}, is_counted_as_lifted
),

-- If every category is within the tolerance, under half of that share has moved.
distances as (
    select
        counted.*,
        case
            when fits.user_count < settings.min_group_size then 'too_few_users'
            when fits.moved_share_low - counted.share > settings.tolerance / 2 then 'raised'
            when fits.moved_share_low - counted.share <= settings.tolerance / 4 and not counted.is_withheld then 'clear'
            else 'inconclusive'
        end as verdict,
        greatest(fits.moved_share - counted.share, 0) as distance,
        greatest(fits.moved_share_low - counted.share, 0) as distance_low,
        greatest(fits.moved_share_high - counted.share, 0) as distance_high,
        settings.tolerance / 2 as allowed
    from {{ ref('bias_audit', 'taste_fit') }} as fits
    inner join counted on {{ same(group, 'fits', 'counted') }}
    cross join settings
),

results as (
    select
        *,
        'moved_share' as check_name,
        case when verdict in ('raised', 'clear') then verdict else 'unsure' end as outcome,
        distance as estimate,
        distance_low as ci_low,
        distance_high as ci_high,
        verdict = 'raised' and distance_low <= 2 * allowed as is_marginal
    from ({{ with_baseline('distances', 'own.is_counted_as_lifted = arms.is_doubt_lifted') }}) as compared
)

{{ check_rows('results', group + with_an_interval() + [
    'verdict', 'is_worse_than_baseline', 'doubts', 'is_doubt_lifted',
]) }}
