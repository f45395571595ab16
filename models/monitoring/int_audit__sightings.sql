-- Each category that is clearly off in some slice, whichever way that was found. A move that lasted for only a part of
-- the log is spread over all of it, so that all moves add up. `room` is how much of it could go and leave a finding.
{% set cell = of_a_group() + ['category'] %}
{% set tolerance = audit_settings().policy.tolerance %}

with

judged as (select * from {{ ref('bias_audit', 'int_audit__judged') }}),

cells as (
    select
        *,
        output_preference_ratio - expected_preference_ratio as share_change,
        {{ ratio(
            'slot_count',
            "max(case when group_attribute = 'all' then slot_count end) over (partition by experiment, algorithm)"
        ) }} as slot_share
    from {{ ref('bias_audit', 'bias_disparity') }}
),

-- What is worse than the baseline's is measured from there, and anything else from the end of its fair range.
named as (
    select
        judged.{{ cell | join(', judged.') }},
        'disparity' as found_as,
        false as is_worse_than_baseline,
        cells.excess_disparity as excess,
        cells.share_change as unchosen_share,
        case
            when cells.share_change > 0 then cells.excess_ci_low - cells.fair_high
            else cells.fair_low - cells.excess_ci_high
        end as beyond,
        1 as period_share
    from judged
    inner join cells on {{ same_mart_cell('judged', 'cells') }}
    where judged.check_name = 'disparity' and judged.status in ('new', 'worsened', 'persisting', 'pending')

    {% if audit_settings().has_comparisons %}
        union all
        select
            worse.{{ cell | join(', worse.') }},
            'regression' as found_as,
            true as is_worse_than_baseline,
            {{ beyond_the_baseline('worse') }} as excess,
            worse.share_difference as unchosen_share,
            least(abs(worse.ci_low), abs(worse.ci_high)) - {{ tolerance }} as beyond,
            1 as period_share
        from {{ ref('bias_audit', 'algorithm_comparisons') }} as worse
        inner join cells on {{ same_mart_cell('worse', 'cells') }}
        cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
        where worse.verdict = 'worse' and abs(worse.share_difference) >= {{ least_change('cells', 'settings') }}
    {% endif %}

    union all
    select
        algorithms.experiment,
        algorithms.algorithm,
        spikes.{{ cell[2:] | join(', spikes.') }},
        'spike' as found_as,
        false as is_worse_than_baseline,
        spikes.excess_within as excess,
        null as unchosen_share,
        abs(spikes.excess_within) - spikes.margin - {{ tolerance }} as beyond,
        spikes.period_share
    from {{ ref('bias_audit', 'int_audit__spikes') }} as spikes
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on spikes.view_key = algorithms.view_key
    where spikes.is_found

    union all
    select
        searches.{{ cell | join(', searches.') }},
        searches.check_name as found_as,
        searches.is_worse_than_baseline,
        case
            when searches.is_worse_than_baseline then {{ beyond_the_baseline('searches') }}
            else searches.excess_disparity
        end as excess,
        null as unchosen_share,
        least(abs(searches.excess_ci_low), abs(searches.excess_ci_high)) - {{ tolerance }} as beyond,
        searches.period_share
    from {{ ref('bias_audit', 'int_audit__searches') }} as searches
    where searches.is_found and searches.withholds

    union all
    select
        overtaken.{{ cell | join(', overtaken.') }},
        'recent_change' as found_as,
        true as is_worse_than_baseline,
        {{ beyond_the_baseline('overtaken') }} as excess,
        null as unchosen_share,
        least(abs(overtaken.excess_ci_low), abs(overtaken.excess_ci_high)) - {{ tolerance }} as beyond,
        overtaken.period_share
    from {{ ref('bias_audit', 'int_audit__overtaken') }} as overtaken
),

-- A column that changed with a step, as a model's version does, splits the lists only by restating that step.
restated as (
    select distinct
        splits.{{ cell | join(', splits.') }}
    from {{ ref('bias_audit', 'hidden_splits') }} as splits
    inner join {{ ref('bias_audit', 'disparity_changes') }} as changes
        on
            {{ same(['experiment', 'algorithm', 'category'], 'splits', 'changes') }}
            and position(', ' || splits.group_attribute || ',' in ', ' || changes.coincides_with || ',') > 0
),

measured as (
    select
        named.*,
        {{ place_key('named') }} as place_key,
        coalesce(cells.expected_preference_ratio, slices.expected_preference_ratio) as expected_share,
        coalesce(cells.slot_share, slices.slot_share) as slot_share,
        coalesce(
            named.excess * named.period_share
            * coalesce(cells.expected_preference_ratio, slices.expected_preference_ratio),
            named.unchosen_share, slices.output_preference_ratio
        ) as share_change,
        cells.share_change as pooled_change,
        restated.category is not null as restates_a_step,
        judged.status,
        judged.is_accepted,
        judged.accepted_reason,
        judged.accepted_until,
        judged.accepted_excess,
        judged.gate_reason
    from named
    left join cells on {{ same_mart_cell('named', 'cells') }}
    left join restated on {{ same_mart_cell('named', 'restated') }}
    left join {{ ref('bias_audit', 'int_audit__slices') }} as slices
        on {{ same_mart_cell('named', 'slices') }} and named.found_as = 'hidden_split'
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on named.experiment = experiments.experiment
    -- In a gate on regressions, a search raises nothing for what the baseline does too.
    left join judged
        on
            {{ is_judged_by('named', 'judged') }}
            and (named.is_worse_than_baseline or named.found_as = 'disparity' or not experiments.is_compared)
),

{% set one_cell = 'partition by ' ~ cell | join(', ') %}
-- A cell that was found in several ways is told by one. A step comes before a finding on the other side.
merged as (
    select
        *,
        bool_or(gate_reason is not null) over ({{ one_cell }}) as is_breach,
        bool_and(is_accepted) over ({{ one_cell }}) as is_all_accepted,
        bool_or(status in ('new', 'worsened')) over ({{ one_cell }}) as is_new,
        min(case when found_as = 'spike' then 4 when status = 'pending' then 2 else 1 end)
            over ({{ one_cell }}) as state_order,
        row_number() over (
            {{ one_cell }}
            order by
                is_worse_than_baseline desc,
                case
                    when found_as = 'regression' then 1
                    when found_as = 'recent_change' then case when share_change * pooled_change < 0 then 2 else 4 end
                    when found_as = 'spike' then 5
                    else 3
                end asc,
                period_share asc, abs(share_change) desc
        ) as place
    from measured
)

select
    {{ cell | join(', ') }},
    place_key,
    {{ slice_parts() }},
    found_as,
    is_worse_than_baseline,
    case state_order when 1 then 'open' when 2 then 'pending' else 'resolved' end as state,
    case when share_change > 0 then 'up' else 'down' end as direction,
    expected_share,
    slot_share,
    share_change,
    period_share,
    restates_a_step,
    case when restates_a_step then 0 else coalesce(beyond * period_share * expected_share, abs(share_change)) end
        as room,
    is_breach,
    coalesce(is_new, false) as is_new,
    coalesce(is_all_accepted, false) as is_accepted,
    accepted_reason,
    accepted_until,
    accepted_excess
from merged
where place = 1
