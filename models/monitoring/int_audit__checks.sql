-- Every named check of this run, in one shape. One that is measured has a `distance` from what is fair, with its
-- interval, and the distance that is `allowed`. `fails_as` is the gate's reason, should the check fail it.
{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}
{% set stated = audit_settings() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

experiments as (
    select
        experiments.*,
        settings.fail_on = 'regression' and experiments.compare_to is not null as is_compared
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    cross join settings
),

fits as (select * from {{ ref('bias_audit', 'taste_fit') }}),

-- The cells that the policy judges one by one: findings or, in a gate on regressions, those that are worse.
changes as (
    select
        cells.{{ group | join(', cells.') }},
        cells.expected_preference_ratio,
        case
            when not experiments.is_compared and cells.finding_status not in ('resolved', 'unconfirmed')
                then cells.output_preference_ratio - cells.expected_preference_ratio
            else 0
        end as change,
        cells.verdict != 'too_few_users' and cells.is_all_clear_withheld as is_withheld
    from {{ ref('bias_audit', 'int_audit__judged_cells') }} as cells
    inner join experiments on cells.experiment = experiments.experiment

    {% if stated.policy.fail_on == 'regression' %}
        union all
        select
            comparisons.{{ group | join(', comparisons.') }},
            0 as expected_preference_ratio,
            comparisons.share_difference as change,
            false as is_withheld
        from {{ ref('bias_audit', 'int_audit__comparisons') }} as comparisons
        cross join settings
        where comparisons.verdict = 'worse' and abs(comparisons.share_difference) >= settings.min_share_change
    {% endif %}
),

-- The slots that those gain or lose are not counted again, or an accepted finding would fail as a moved share.
counted as (
    select
        {{ group | join(', ') }},
        greatest(sum(greatest(change, 0)), sum(greatest(-change, 0))) / sum(expected_preference_ratio) as share,
        bool_or(is_withheld) as is_withheld
    from changes
    group by {{ group | join(', ') }}
),

measured as (
    select
        fits.{{ group | join(', fits.') }},
        'taste_slope' as check_name,
        fits.slope_verdict as verdict,
        greatest(fits.taste_slope - 1, fits.reliability - fits.taste_slope) as distance,
        greatest(fits.slope_ci_low - 1, -fits.slope_gap_ci_high) as distance_low,
        greatest(fits.slope_ci_high - 1, -fits.slope_gap_ci_low) as distance_high,
        settings.tolerance as allowed
    from fits
    cross join settings

    -- If every category is within the tolerance, under half of that share has moved.
    union all
    select
        fits.{{ group | join(', fits.') }},
        'moved_share' as check_name,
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
    from fits
    inner join counted on {{ same(group, 'fits', 'counted') }}
    cross join settings
),

withheld as (
    select distinct
        experiment,
        algorithm
    from counted
    where is_withheld
),

conditions as (
    select
        caveats.experiment,
        caveats.algorithm,
        'all' as group_attribute,
        caveats.caveat as check_name,
        case
            when caveats.caveat = 'arms_served_apart' then experiments.is_compared
            else caveats.can_hide and withheld.experiment is not null
        end as can_fail,
        'all_clear_withheld' as fails_as
    from {{ ref('bias_audit', 'caveats') }} as caveats
    inner join experiments on caveats.experiment = experiments.experiment
    left join withheld on {{ same(['experiment', 'algorithm'], 'caveats', 'withheld') }}

    -- A sample must not pass by being too small to see: it has to judge everyone, and half of each attribute's
    -- users. A gate on regressions does not rest on these verdicts.
    {% if stated.has_samples %}
        union all
        select
            evidence.experiment,
            evidence.algorithm,
            evidence.group_attribute,
            'evidence' as check_name,
            true as can_fail,
            'not_enough_evidence' as fails_as
        from {{ ref('bias_audit', 'group_evidence') }} as evidence
        inner join experiments on evidence.experiment = experiments.experiment
        cross join settings
        where experiments.sample_users is not null and not experiments.is_compared
        group by evidence.experiment, evidence.algorithm, evidence.group_attribute
        having 2 * sum(case
            when evidence.is_judged or evidence.cohort_user_count < settings.min_group_size then 0
            else evidence.user_count
        end) > sum(evidence.user_count)
    {% endif %}
)

select
    own.*,
    true as is_measured,
    -- Arms that were served on different days may differ by the season.
    coalesce(
        baseline.verdict != 'too_few_users' and apart.algorithm is null
        and {{ is_clearly_further('own', 'baseline.') }},
        false
    ) as is_worse_than_baseline,
    'breach' as fails_as
from measured as own
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    on {{ same(['experiment', 'algorithm'], 'own', 'algorithms') }}
left join {{ ref('bias_audit', 'int_audit__algorithms') }} as baselines
    on algorithms.baseline_view_key = baselines.view_key
left join measured as baseline
    on
        baselines.algorithm = baseline.algorithm
        and {{ same(['experiment', 'group_attribute', 'user_group', 'check_name'], 'own', 'baseline') }}
left join conditions as apart
    on {{ same(['experiment', 'algorithm'], 'own', 'apart') }} and apart.check_name = 'arms_served_apart'

union all
select
    experiment,
    algorithm,
    group_attribute,
    'all' as user_group,
    check_name,
    'raised' as verdict,
    null as distance,
    null as distance_low,
    null as distance_high,
    null as allowed,
    false as is_measured,
    false as is_worse_than_baseline,
    case when can_fail then fails_as end as fails_as
from conditions
