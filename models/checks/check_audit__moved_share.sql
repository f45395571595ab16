-- The share of a group's slots that has moved beyond the drift, less those that other rows account for. Otherwise an
-- accepted finding would fail again as a moved share.
{% set group = of_a_group() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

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
        algorithms.view_key,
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
                ) then {{ beyond_drift('cells.output_preference_ratio - cells.expected_preference_ratio', 'cells') }}
            else 0
        end as change
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join {{ ref('bias_audit', 'check_audit__disparity') }} as findings
        on {{ same_mart_cell('cells', 'findings') }}
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cells.experiment = experiments.experiment
    inner join algorithms on {{ same(['experiment', 'algorithm'], 'cells', 'algorithms') }}
    inner join {{ ref('bias_audit', 'int_audit__fair_ranges') }} as fair
        on algorithms.view_key = fair.view_key and cells.category = fair.category
    left join {{ ref('bias_audit', 'int_audit__last_results') }} as previous
        on {{ same_mart_cell('cells', 'previous') }} and previous.check_name = 'disparity'
    left join {{ ref('bias_audit', 'int_audit__arm_doubts') }} as arms on {{ same(group, 'cells', 'arms') }}
    left join worse on {{ same_mart_cell('cells', 'worse') }}
),

counted as (
    select
        {{ group | join(', ') }},
        view_key,
        is_counted_as_lifted,
        greatest(sum(greatest(change, 0)), sum(greatest(-change, 0))) / nullif(sum(expected_preference_ratio), 0)
            as share,
        bool_or(is_withheld) as is_withheld
    from changes
    group by {{ group | join(', ') }}, view_key, is_counted_as_lifted
),

-- If every category is within the tolerance, under half of that share has moved.
distances as (
    select
        counted.*,
        case
            when moves.user_count < settings.min_group_size then 'too_few_users'
            when moves.unexcused_moved_share_low - counted.share > settings.tolerance / 2 then 'raised'
            when moves.unexcused_moved_share_low - counted.share <= settings.tolerance / 4 and not counted.is_withheld
                then 'clear'
            else 'inconclusive'
        end as verdict,
        greatest(moves.unexcused_moved_share - counted.share, 0) as distance,
        greatest(moves.unexcused_moved_share_low - counted.share, 0) as distance_low,
        greatest(moves.unexcused_moved_share_high - counted.share, 0) as distance_high,
        moves.moved_share_low - counted.share > settings.tolerance / 2 as is_over_but_for_drift,
        settings.tolerance / 2 as allowed
    from {{ ref('bias_audit', 'int_audit__moves') }} as moves
    inner join counted on {{ same_group('moves', 'counted') }}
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
        case verdict when 'raised' then distance_low <= 2 * allowed when 'clear' then is_over_but_for_drift end
            as is_marginal
    from ({{ with_baseline('distances', 'own.is_counted_as_lifted = arms.is_doubt_lifted') }}) as compared
)

{{ check_rows('results', group + with_an_interval() + [
    'verdict', 'is_worse_than_baseline', 'doubts', 'is_doubt_lifted',
]) }}
