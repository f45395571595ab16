-- Every named check of this run, in one shape. One that is measured has a `distance` from what is fair, with its
-- interval, and the distance that is `allowed`. `fails_as` is the gate's reason, should the check fail it.
{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}
{% set stated = audit_settings() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

experiments as (
    select
        experiments.*,
        {{ is_gate_on_regressions('experiments', 'settings') }} as is_compared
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
        from {{ ref('bias_audit', 'algorithm_comparisons') }} as comparisons
        cross join settings
        where comparisons.verdict = 'worse' and abs(comparisons.share_difference) >= settings.min_share_change
    {% endif %}
),

-- The slots that those gain or lose are not counted again, or an accepted finding would fail as a moved share.
counted as (
    select
        {{ group | join(', ') }},
        greatest(sum(greatest(change, 0)), sum(greatest(-change, 0))) / nullif(sum(expected_preference_ratio), 0)
            as share,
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
    where fits.slope_verdict is not null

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

-- Arms that cannot be compared may differ by the season, or by who is in them.
comparable as (
    {% if stated.has_comparisons %}
        select distinct {{ group | join(', ') }}, baseline_algorithm
        from {{ ref('bias_audit', 'algorithm_comparisons') }}
        where is_comparable
    {% else %}
        select {{ group | join(', ') }}, algorithm as baseline_algorithm from fits
        where false
    {% endif %}
),

-- Everyone must be judged, and so must half of each attribute's users. Verdicts that only a caveat withholds count.
unjudged as (
    select
        experiment,
        algorithm,
        group_attribute,
        {{ ratio('sum(case when needed_user_count is null then 0 else user_count end)', 'sum(user_count)') }} as share
    from {{ ref('bias_audit', 'group_evidence') }}
    group by experiment, algorithm, group_attribute
),

-- A split is checked for each attribute that was searched, and a change for each group. Everyone's rows are always
-- there, so that what turns up later is no first run.
searched as (
    select
        searches.experiment,
        searches.algorithm,
        searches.group_attribute,
        case when searches.check_name = 'hidden_split' then 'all' else searches.user_group end as user_group,
        searches.check_name,
        searches.is_found and searches.withholds
        and (searches.is_worse_than_baseline or not experiments.is_compared) as is_raised,
        searches.is_worse_than_baseline,
        abs(searches.excess_disparity) as distance,
        least(abs(searches.excess_ci_low), abs(searches.excess_ci_high)) as distance_low,
        greatest(abs(searches.excess_ci_low), abs(searches.excess_ci_high)) as distance_high
    from {{ ref('bias_audit', 'int_audit__searches') }} as searches
    inner join experiments on searches.experiment = experiments.experiment

    union all
    select
        algorithms.experiment,
        algorithms.algorithm,
        'all' as group_attribute,
        'all' as user_group,
        kinds.check_name,
        false as is_raised,
        false as is_worse_than_baseline,
        null as distance,
        null as distance_low,
        null as distance_high
    from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    cross join (values ('hidden_split'), ('recent_change')) as kinds (check_name)
),

-- The caveats that withhold a verdict on which the gate rests.
withholding as (
    select distinct
        cells.view_key,
        caveats.caveat
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }} as caveats
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as cells
        on {{ same_cell('caveats', 'cells') }} and cells.basis = 'group'
    inner join experiments on cells.experiment_key = experiments.experiment_key
    cross join settings
    where
        cells.category_user_count >= settings.min_group_size
        and case when experiments.is_compared then caveats.can_hide_a_change else caveats.can_hide end

    {% if stated.policy.fail_on == 'regression' %}
        union distinct
        select
            view_key,
            caveat
        from {{ ref('bias_audit', 'int_audit__arm_caveats') }}
    {% endif %}
)

select
    own.*,
    true as is_measured,
    coalesce(baseline.verdict != 'too_few_users' and {{ is_clearly_further('own', 'baseline.') }}, false)
        as is_worse_than_baseline,
    'breach' as fails_as
from measured as own
left join comparable on {{ same(group, 'own', 'comparable') }}
left join measured as baseline
    on
        comparable.baseline_algorithm = baseline.algorithm
        and {{ same(['experiment', 'group_attribute', 'user_group', 'check_name'], 'own', 'baseline') }}

{% if stated.has_comparisons %}
    union all
    select
        {{ group | join(', ') }},
        'unserved_group' as check_name,
        case
            when baseline_user_count < min_group_size then 'too_few_users'
            when is_excused or loss <= tolerance then 'clear'
            when is_clearly_lost then 'raised'
            else 'inconclusive'
        end as verdict,
        loss as distance,
        loss_low as distance_low,
        loss_high as distance_high,
        tolerance as allowed,
        true as is_measured,
        is_clearly_lost and not is_excused as is_worse_than_baseline,
        'breach' as fails_as
    from (
        select
            arms.*,
            settings.min_group_size,
            settings.tolerance,
            -- When the baseline's neglect of others is mended, a group loses nothing that it was owed.
            arms.has_its_share and arms.kept_per_user >= 1 - settings.tolerance as is_excused,
            arms.is_beyond_chance and arms.loss_low > settings.tolerance as is_clearly_lost
        from {{ ref('bias_audit', 'int_audit__arms') }} as arms
        cross join settings
        where arms.group_attribute != 'all'
    ) as losses
{% endif %}

union all
select
    experiment,
    algorithm,
    group_attribute,
    'all' as user_group,
    'evidence' as check_name,
    case when share > 0.5 then 'raised' else 'clear' end as verdict,
    share as distance,
    share as distance_low,
    share as distance_high,
    0.5 as allowed,
    true as is_measured,
    false as is_worse_than_baseline,
    'not_enough_evidence' as fails_as
from unjudged

union all
select
    searched.{{ group | join(', searched.') }},
    searched.check_name,
    case when bool_or(searched.is_raised) then 'raised' else 'clear' end as verdict,
    {% for name in ['distance', 'distance_low', 'distance_high'] %}
        max(case when searched.is_raised then searched.{{ name }} end) as {{ name }},
    {% endfor %}
    max(settings.tolerance) as allowed,
    true as is_measured,
    bool_or(searched.is_raised and searched.is_worse_than_baseline) as is_worse_than_baseline,
    'all_clear_withheld' as fails_as
from searched
cross join settings
group by searched.{{ group | join(', searched.') }}, searched.check_name

union all
select
    caveats.experiment,
    caveats.algorithm,
    'all' as group_attribute,
    'all' as user_group,
    caveats.caveat as check_name,
    'raised' as verdict,
    null as distance,
    null as distance_low,
    null as distance_high,
    null as allowed,
    false as is_measured,
    false as is_worse_than_baseline,
    case when withholding.caveat is not null then 'all_clear_withheld' end as fails_as
from {{ ref('bias_audit', 'caveats') }} as caveats
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    on {{ same(['experiment', 'algorithm'], 'caveats', 'algorithms') }}
left join withholding on algorithms.view_key = withholding.view_key and caveats.caveat = withholding.caveat
where caveats.caveat != 'top_slots'

-- This caveat is about the system and not the log, so it has a baseline and a history, as a check has.
union all
select
    algorithms.experiment,
    algorithms.algorithm,
    'all' as group_attribute,
    'all' as user_group,
    'top_slots' as check_name,
    case when withholding.caveat is null then 'clear' else 'raised' end as verdict,
    null as distance,
    null as distance_low,
    null as distance_high,
    null as allowed,
    true as is_measured,
    false as is_worse_than_baseline,
    'all_clear_withheld' as fails_as
from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
left join withholding on algorithms.view_key = withholding.view_key and withholding.caveat = 'top_slots'
