-- This run's rows of audit_check_history. A measured check opens, waits and closes as a finding does.
{% set keys = ['experiment', 'algorithm', 'group_attribute', 'user_group', 'check_name'] %}
{% set of_the_check = 'checks.' ~ keys | join(', checks.') %}

with

checks as (
    select
        *,
        verdict in ('flattened', 'exaggerated', 'raised') as is_raised
    from {{ ref('bias_audit', 'int_audit__checks') }}
),

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

history as (select * from {{ ref('bias_audit', 'audit_check_history') }}),

earlier as (
    select
        history.*,
        runs.run_age,
        runs.sighting_age,
        runs.is_same_measure,
        coalesce(history.status in ('new', 'worsened'), false) as is_alert
    from history
    inner join {{ ref('bias_audit', 'int_audit__earlier_runs') }} as runs
        on {{ same(['experiment', 'run_id'], 'history', 'runs') }}
),

-- A label's commonest spelling can change, and it is still the same group.
{% set latest_first = 'earlier.run_age asc, checks.algorithm = earlier.algorithm desc, '
    ~ 'checks.user_group = earlier.user_group desc' %}
aged as (
    select
        {{ of_the_check }},
        earlier.verdict,
        earlier.status,
        earlier.distance,
        earlier.distance_high,
        earlier.is_same_measure,
        earlier.status = 'pending' and earlier.verdict = checks.verdict and earlier.is_same_measure
        and earlier.sighting_age < settings.confirm_runs as is_waiting,
        row_number() over (partition by {{ of_the_check }} order by {{ latest_first }}) = 1 as is_latest,
        row_number() over (partition by {{ of_the_check }}, earlier.is_alert order by {{ latest_first }}) = 1
        and earlier.is_alert as is_last_alert
    from checks
    inner join earlier
        on
            {{ same(['experiment', 'group_attribute', 'check_name'], 'checks', 'earlier') }}
            and lower(checks.algorithm) = lower(earlier.algorithm)
            and {{ label_key('checks.user_group') }} = {{ label_key('earlier.user_group') }}
    cross join settings
),

previous as (
    select
        {{ keys | join(', ') }},
        bool_or(is_latest and coalesce(status not in ('resolved', 'pending'), false)) as is_open,
        bool_or(is_latest and is_same_measure) as is_same_measure,
        max(case when is_last_alert then verdict end) as alert_verdict,
        max(case when is_last_alert and is_same_measure then distance end) as alert_distance,
        max(case when is_last_alert and is_same_measure then distance_high end) as alert_distance_high,
        {{ count_if('is_waiting') }} as wait_count
    from aged
    group by {{ keys | join(', ') }}
),

-- An upgrade must wake nobody, so where runs were stored without checks, a check's first run is its baseline.
upgraded as (
    select distinct cells.experiment
    from {{ ref('bias_audit', 'audit_history') }} as cells
    inner join {{ ref('bias_audit', 'audit_runs') }} as runs on cells.run_id = runs.run_id
    where runs.format_version = 1
),

begun as (
    select distinct
        experiment,
        check_name
    from earlier
),

-- Of several acceptances, the one that lasts longest counts.
entries as (
    select
        checks.*,
        accepted.reason as accepted_reason,
        accepted.expires as accepted_until,
        coalesce(accepted.expires >= settings.run_at, false) as is_accepted,
        checks.is_measured and settings.fail_on = 'new' and begun.experiment is null
        and this_run.history_elsewhere is null
        and (settings.first_run = 'baseline' or upgraded.experiment is not null) as is_baseline,
        -- What withholds a pass is no breach of fail_on, so only a policy on news lets it persist.
        not checks.is_measured or (checks.fails_as != 'breach' and settings.fail_on != 'new') as fails_at_once,
        row_number() over (partition by {{ of_the_check }} order by accepted.expires desc, accepted.reason asc)
            as entry_place
    from checks
    left join {{ ref('bias_audit', 'stg_audit__accepted') }} as accepted
        on checks.check_name = accepted.check_name and {{ covers('accepted', 'checks', keys[:4]) }}
    left join begun on {{ same(['experiment', 'check_name'], 'checks', 'begun') }}
    left join upgraded on checks.experiment = upgraded.experiment
    cross join settings
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
),

judged as (
    select
        entries.*,
        case
            when not entries.is_measured then 'open'
            when entries.is_raised and previous.is_open and entries.verdict = previous.alert_verdict
                then case
                    when {{ is_clearly_further('entries', 'previous.alert_') }} then 'worsened' else 'persisting'
                end
            -- A marginal one waits until confirm_runs runs have seen it. A large one does not.
            when
                entries.is_raised and not entries.is_baseline and previous.is_open is not true
                and entries.distance_low <= 2 * entries.allowed and not entries.fails_at_once
                and coalesce(previous.wait_count, 0) < settings.confirm_runs - 1 then 'pending'
            when entries.is_raised then 'new'
            when not coalesce(previous.is_open and previous.is_same_measure, false) then null
            when entries.verdict in ('faithful', 'clear') and not ages.is_too_old and not {{ has_shrunk('entries') }}
                then 'resolved'
            else 'unconfirmed'
        end as status
    from entries
    left join previous on {{ same(keys, 'entries', 'previous') }}
    inner join {{ ref('bias_audit', 'int_audit__log_ages') }} as ages on entries.experiment = ages.experiment
    cross join settings
    where entries.entry_place = 1
)

select
    judged.*,
    this_run.run_id,
    this_run.run_at,
    case
        when not settings.require_evidence or judged.is_accepted or not judged.is_raised then null
        when judged.fails_at_once or case settings.fail_on
            when 'regression' then judged.is_worse_than_baseline
            when 'any' then judged.status != 'pending'
            -- When an acceptance runs out, its check is news again.
            when 'new'
                then
                    judged.status != 'pending' and (
                        judged.accepted_until is not null or (judged.status != 'persisting' and not judged.is_baseline)
                    )
        end then judged.fails_as
    end as gate_reason
from judged
cross join settings
cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
