{{ config(materialized='view') }}

-- How large each row was when it was accepted, for the entries that do not say.
with

entries as (
    select * from {{ ref('bias_audit', 'stg_audit__accepted') }}
    where lacks_a_size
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
        earlier.place_key,
        earlier.estimate as excess,
        -- Against another target the same excess is another number of slots.
        case when earlier.estimate is null or not earlier.is_same_measure then earlier.share_change end as share_change,
        row_number() over (partition by entries.entry_key, earlier.place_key order by earlier.run_at) as place
    from entries
    inner join runs_before on entries.entry_key = runs_before.entry_key
    inner join {{ ref('bias_audit', 'int_audit__earlier_results') }} as earlier
        on
            coalesce(entries.check_name, 'disparity') = earlier.check_name and {{ covers('entries', 'earlier') }}
            and coalesce(runs_before.run_at <= earlier.run_at, true)
    where
        earlier.status not in ('resolved', 'unconfirmed')
        and coalesce(earlier.estimate, earlier.share_change) is not null
)

select * from sizes
where place = 1
