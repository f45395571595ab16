-- The runs that each experiment is compared with, latest first.
{% set allows_drift = audit_settings().policy.allow_drift %}

with

stored as (
    select distinct
        experiment,
        run_id,
        period_end,
        settings_fingerprint
    from {{ ref('bias_audit', 'audit_history') }}
),

-- A sighting is a period, or without a window the data itself. A rerun is no second sighting.
runs as (
    select
        stored.*,
        runs.run_at,
        runs.format_version,
        case when experiments.period_end is not null then stored.period_end end as own_period_end,
        coalesce({{ as_text('stored.period_end') }}, {{ data_key('runs') }}) as sighting,
        coalesce({{ as_text('experiments.period_end') }}, {{ data_key('this_run') }}) as this_sighting,
        {{ data_key('runs') }} = {{ data_key('this_run') }} as has_same_rows,
        stored.settings_fingerprint = experiments.settings_fingerprint
        and position('"allow_drift": {{ tojson(not allows_drift) }}' in runs.settings_json) = 0 as has_same_settings,
        -- Runs from before that setting did not allow for drift.
        {{ allows_drift }} and position('"allow_drift": ' in runs.settings_json) = 0 as lacked_drift,
        {{ measure_of('stored') }} = {{ measure_of('experiments') }} as is_same_measure,
        settings.require_evidence
    from stored
    inner join {{ ref('bias_audit', 'audit_runs') }} as runs on stored.run_id = runs.run_id
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on stored.experiment = experiments.experiment
    cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    -- A backfill looks to the period before its own. What nobody was told is still news.
    where
        coalesce(stored.period_end <= experiments.period_end, true)
        and coalesce(runs.run_at < this_run.unannounced_since, true)
),

aged as (
    select
        *,
        has_same_rows and sighting = this_sighting as is_same_data,
        row_number() over (partition by experiment order by own_period_end desc nulls last, run_at desc) as run_age,
        row_number() over (partition by experiment, sighting order by run_at desc) = 1
        and sighting != this_sighting as is_sighting
    from runs
    -- So the same data and settings are compared with the same run, and repeat the same outcome.
    where not (require_evidence and has_same_rows and has_same_settings and sighting = this_sighting)
),

counted as (
    select
        *,
        {{ count_if('is_sighting') }} over (partition by experiment order by run_age) as sighting_count,
        {{ count_if('not has_same_settings') }} over (partition by experiment order by run_age) as change_count
    from aged
)

select
    experiment,
    run_id,
    run_at,
    format_version,
    run_age,
    is_same_data,
    has_same_settings,
    has_same_settings and not lacked_drift as has_same_rules,
    is_same_measure,
    case when is_sighting then sighting_count end as sighting_age,
    run_age = 1 or (sighting_count <= 7 and change_count = 0) as is_recent
from counted
