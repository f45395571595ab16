{{ config(materialized='view') }}

-- How large each finding was when it was accepted, for the entries that do not say.
{% set cell = 'cells.experiment, cells.algorithm, cells.group_attribute, cells.user_group, cells.category' %}

with

entries as (
    select * from {{ ref('bias_audit', 'stg_audit__accepted') }}
    where excess is null
),

first_runs as (
    select
        entries.entry_key,
        min(runs.run_at) as run_at
    from entries
    left join {{ ref('bias_audit', 'audit_runs') }} as runs
        on
            position(entries.reason_json in runs.settings_json) > 0
            and position(entries.expires_text in runs.settings_json) > 0
    group by entries.entry_key
),

-- People accept what the run before showed them.
runs_before as (
    select
        first_runs.entry_key,
        max(runs.run_at) as run_at
    from first_runs
    left join {{ ref('bias_audit', 'audit_runs') }} as runs on coalesce(first_runs.run_at > runs.run_at, true)
    group by first_runs.entry_key
),

sizes as (
    select
        entries.entry_key,
        {{ cell }},
        cells.excess_disparity,
        cells.output_preference_ratio,
        row_number() over (partition by entries.entry_key, {{ cell }} order by cells.run_at) as place
    from entries
    inner join runs_before on entries.entry_key = runs_before.entry_key
    inner join {{ ref('bias_audit', 'int_audit__earlier_cells') }} as cells
        on {{ accepts('entries', 'cells') }} and coalesce(runs_before.run_at <= cells.run_at, true)
    where cells.finding_status not in ('resolved', 'unconfirmed') and cells.is_same_measure
)

select * from sizes
where place = 1
