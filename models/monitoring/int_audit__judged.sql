-- The one judge. It sets each check's rows against the acceptances, the earlier runs and the policy, and knows nothing
-- of what they measure. docs/scheduling.md has its rules.
{% set identity = ['check_name', 'place_key'] %}
{% set of_a_row = 'partition by check_name, place_key' %}
{% set confirmed = "('new', 'worsened', 'persisting')" %}

with

settings as (
    select
        *,
        fail_on = 'new' and first_run = 'baseline' as has_baseline
    from {{ ref('bias_audit', 'stg_audit__settings') }}
),

catalogue as ({{ check_catalogue() }}),

previous as (select * from {{ ref('bias_audit', 'int_audit__last_results') }}),

measured as (
    select
        checks.*,
        {{ place_key('checks') }} as place_key
    from {{ ref('bias_audit', 'int_audit__checks') }} as checks
),

-- An open finding whose algorithm, group or category has gone is listed once, or while its input is flagged.
vanished as (
    select
        previous.*,
        'unsure' as outcome
    from previous
    left join measured on {{ same(identity, 'previous', 'measured') }}
    where
        previous.category is not null and previous.open_direction is not null and previous.is_same_measure
        and measured.check_name is null
        and (previous.run_age = 1 or (previous.is_recent and {{ has_shrunk('previous') }}))
),

listed as (
    select * from measured
    union all
    select
        gone.*,
        {{ place_key('gone') }} as place_key
    from ({{ in_the_shape_of_checks('vanished', of_a_group() + ['category']) }}) as gone
),

results as (
    select
        listed.*,
        catalogue.fails_as,
        catalogue.has_history,
        catalogue.needs_evidence,
        catalogue.accepted_as,
        listed.outcome = 'raised' as is_raised,
        coalesce(listed.ci_high > listed.ci_low, false) as has_interval,
        {{ towards('listed.direction', 'listed', 'size') }} as size,
        {{ towards('listed.direction', 'listed', 'near') }} as near,
        {{ towards('listed.direction', 'previous', 'far') }} as previous_far,
        previous.estimate as previous_estimate,
        previous.open_direction,
        previous.is_same_measure,
        {{ is_not_cleared('listed', 'previous') }} as is_not_cleared
    from listed
    inner join catalogue on listed.check_name = catalogue.check_name
    left join previous on {{ same(identity, 'listed', 'previous') }}
),

-- Of several acceptances that still fit, the one that lasts longest counts.
entries as (
    select
        *,
        row_number() over (
            {{ of_a_row }}, is_doubt_lifted order by is_outgrown asc, expires desc, is_unsized asc, reason asc
        ) as entry_place
    from ({{ matching_entries('results') }}) as matched
),

accepted as (
    select
        results.*,
        entries.reason as accepted_reason,
        entries.expires as accepted_until,
        entries.excess as accepted_excess,
        coalesce(entries.expires >= settings.run_at, false) as is_in_date,
        coalesce(entries.is_outgrown, false) as is_outgrown,
        coalesce(entries.is_unsized, false) as is_unsized
    from results
    left join entries
        on {{ same(identity + ['is_doubt_lifted'], 'results', 'entries') }} and entries.entry_place = 1
    cross join settings
),

-- A row that caveats put in doubt comes twice. Accepting them all lifts the doubt.
standing as (
    select distinct
        doubted.experiment,
        doubted.algorithm,
        doubted.doubts
    from accepted as doubted
    inner join accepted as caveats
        on
            {{ same(['experiment', 'algorithm'], 'doubted', 'caveats') }}
            and position(caveats.check_name in doubted.doubts) > 0
    where doubted.doubts is not null and caveats.category is null and (caveats.is_outgrown or not caveats.is_in_date)
),

chosen as (
    select accepted.*
    from accepted
    left join standing on {{ same(['experiment', 'algorithm', 'doubts'], 'accepted', 'standing') }}
    where accepted.doubts is null or accepted.is_doubt_lifted = (standing.doubts is null)
),

-- What a raised row is set against, besides the last run: the last alert, or a slow drift would never raise another.
-- Without one, its first run under these settings, unless that was far less precise or far fewer slots were at stake.
trails as (
    select
        earlier.*,
        chosen.open_direction,
        earlier.direction = chosen.direction as is_on_this_side,
        {{ towards('chosen.direction', 'earlier', 'near') }} as near,
        {{ towards('chosen.direction', 'earlier', 'far') }} as far,
        earlier.has_same_settings and coalesce(earlier.share_change, earlier.estimate) is not null
        and coalesce(
            earlier.width <= 2 * (chosen.ci_high - chosen.ci_low), earlier.width is null and chosen.ci_low is null
        )
        and coalesce(chosen.share_change * abs(earlier.estimate) <= 2 * earlier.share_change * chosen.size, true)
            as is_comparable
    from chosen
    inner join {{ ref('bias_audit', 'int_audit__earlier_results') }} as earlier
        on {{ same(identity, 'chosen', 'earlier') }}
    where chosen.is_raised and chosen.has_history and earlier.is_same_measure
),

-- A baseline stands in for an alert: what it measured is known, even if that was not yet a finding.
marked as (
    select
        trails.*,
        trails.run_age = coalesce(
            min(case when trails.status in ('new', 'worsened', 'resolved') then trails.run_age end)
                over ({{ of_a_row }}),
            max(case when trails.is_comparable then trails.run_age end) over ({{ of_a_row }})
        ) and (trails.open_direction is not null or (
            settings.has_baseline and trails.is_comparable and trails.status is distinct from 'pending'
        )) as is_reference
    from trails
    cross join settings
),

-- `wait_count` is in how many of the sightings that confirm_runs asks for, the row was waiting to open or to worsen.
pasts as (
    select
        marked.check_name,
        marked.place_key,
        bool_or(marked.is_reference) as has_reference,
        max(marked.reference_far) as reference_far,
        max(case when marked.is_reference then coalesce(marked.share_change, abs(marked.estimate)) end)
            as reference_amount,
        {{ count_if(
            "marked.sighting_age < settings.confirm_runs and marked.is_on_this_side and case"
            ~ " when marked.open_direction is null then marked.status = 'pending'"
            ~ " else marked.near > marked.reference_far end"
        ) }} as wait_count
    from (
        select
            *,
            max(case when is_reference then far end) over ({{ of_a_row }}) as reference_far
        from marked
    ) as marked
    cross join settings
    group by marked.check_name, marked.place_key
),

begun as (
    select distinct
        experiment,
        check_name
    from previous
),

-- An upgrade must wake nobody, so where runs were stored without checks, a check's first run is its baseline.
upgraded as (
    select distinct experiment from {{ ref('bias_audit', 'int_audit__earlier_runs') }}
    where format_version = 1
),

stale as (
    select experiment from measured
    where check_name = 'logs_too_old' and outcome = 'raised'
),

situated as (
    select
        chosen.*,
        settings.fail_on = 'new' and chosen.has_history and this_run.history_elsewhere is null
        and begun.experiment is null and (settings.has_baseline or upgraded.experiment is not null) as is_baseline,
        stale.experiment is not null as is_stale,
        {{ has_shrunk('chosen') }} as has_input_shrunk
    from chosen
    left join begun on {{ same(['experiment', 'check_name'], 'chosen', 'begun') }}
    left join upgraded on chosen.experiment = upgraded.experiment
    left join stale on chosen.experiment = stale.experiment
    cross join settings
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
),

compared as (
    select
        chosen.*,
        pasts.has_reference,
        -- Intervals must be apart, and a figure without one must double. One night may be high or low by chance, so it
        -- takes more against the last run, and after a baseline if nothing waits for confirmation.
        chosen.is_same_measure and (
            (chosen.has_interval and (
                chosen.near - pasts.reference_far
                > case when settings.has_baseline and settings.confirm_runs = 1 then chosen.allowed / 2 else 0 end
                or chosen.near - chosen.previous_far > case when pasts.has_reference then chosen.allowed / 2 else 0 end
            ))
            or (
                (not chosen.has_interval or pasts.reference_far is null)
                and coalesce(chosen.share_change, chosen.size) >= 2 * pasts.reference_amount
            )
        ) as is_larger,
        -- A change waits for confirm_runs sightings, unless it is sudden. What blocks a pass waits only for news.
        chosen.is_baseline or coalesce(pasts.wait_count, 0) >= settings.confirm_runs - 1
        or (chosen.fails_as != 'breach' and settings.fail_on != 'new')
        or (chosen.has_interval and (
            chosen.near - chosen.previous_far > chosen.allowed
            or (chosen.open_direction is not null and chosen.near - pasts.reference_far > chosen.allowed)
        )) as is_sure,
        -- Nor does a large one wait, unless it was nearly as large before.
        not chosen.is_marginal
        and coalesce(not chosen.has_interval or chosen.near - pasts.reference_far > chosen.allowed / 2, true) as is_leap
    from situated as chosen
    left join pasts on {{ same(identity, 'chosen', 'pasts') }}
    cross join settings
),

statuses as (
    select
        *,
        case
            when not has_history then case when is_raised then 'open' end
            when is_raised and direction != open_direction then 'new'
            when is_raised and open_direction is null
                then case
                    when not is_leap and is_sure is not true then 'pending'
                    when has_reference and is_same_measure and is_larger is not true then 'persisting'
                    else 'new'
                end
            when
                is_raised and is_larger and (
                    is_sure or not has_interval
                    or (is_leap and coalesce(abs(previous_estimate) <= 2 * allowed, true))
                ) then 'worsened'
            when is_raised then 'persisting'
            -- Under another measure the system has not changed, so nothing worsens or is resolved.
            when open_direction is null or not is_same_measure then null
            when is_not_cleared then case when direction = open_direction then 'persisting' else 'unconfirmed' end
            when has_input_shrunk or is_stale then 'unconfirmed'
            else 'resolved'
        end as status
    from compared
),

excused as (
    select
        *,
        coalesce(status in {{ confirmed }} or status = 'open', false) as is_confirmed,
        coalesce(is_outgrown and (status in {{ confirmed }} or status = 'open'), false) as has_outgrown_acceptance
    from statuses
),

verdicts as (
    select
        excused.*,
        excused.is_in_date and not excused.has_outgrown_acceptance as is_accepted,
        excused.can_fail and (settings.require_evidence or not excused.needs_evidence) and case
            when not excused.has_history then excused.is_raised
            -- When an acceptance runs out or is outgrown, its row is news again.
            when settings.fail_on = 'new'
                then
                    (excused.status in ('new', 'worsened') and not excused.is_baseline)
                    or (excused.is_confirmed and excused.accepted_until is not null)
            when excused.fails_as != 'breach' then excused.is_raised
            when settings.fail_on = 'regression' then excused.is_raised and excused.is_worse_than_baseline
            -- A gate must not open merely because the input is cut short.
            when settings.fail_on = 'any'
                then
                    excused.is_confirmed
                    or (excused.status = 'unconfirmed' and excused.has_input_shrunk and not excused.needs_evidence)
        end as is_against_policy
    from excused
    cross join settings
)

select
    {{ check_columns_and_defaults() | reject('==', 'direction') | join(', ') }},
    place_key,
    case when is_raised then direction when is_same_measure then open_direction end as direction,
    status,
    is_baseline,
    has_input_shrunk,
    is_accepted,
    accepted_reason,
    accepted_until,
    accepted_excess,
    has_outgrown_acceptance,
    coalesce(is_against_policy and fails_as is not null and is_accepted and is_unsized, false)
        as is_accepted_at_any_size,
    case when is_against_policy and not is_accepted then fails_as end as gate_reason
from verdicts
