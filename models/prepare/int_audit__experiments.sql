-- Each experiment's settings as a row, with the bounds of its window.
{% set settings = audit_settings() %}

with

stated as (
    {{ experiment_rows(settings) }}
),

latest_list as (
    select max(served_at) as served_at
    from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    where {{ 'true' if settings.experiments.values() | selectattr('window') | list else 'false' }}
),

period_ends as (
    select
        stated.*,
        case when stated.served_days is not null then coalesce(stated.as_of, latest_list.served_at) end
            as period_end
    from stated
    cross join latest_list
),

-- Lists count in (period_start, period_end], and events in (history_start, period_start].
periods as (
    select
        *,
        period_end - served_days * interval '1 day' as period_start,
        greatest(period_end - (served_days + history_days) * interval '1 day', history_after) as history_start,
        -- A window's history already ends before its first list.
        case when history = 'before_lists' and served_days is null then lower(experiment) end as before_lists_of
    from period_ends
)

select
    *,
    -- In a gate on regressions, the question is whether a system is worse than the baseline.
    {{ settings.policy.fail_on == 'regression' }} and compare_to is not null as is_compared,
    -- Joins that touch every interaction use this number, which is twice as quick as the name.
    cast(row_number() over (order by experiment) as integer) as experiment_key,
    -- Experiments that see the same events share one de-duplicated copy of them.
    cast(dense_rank() over (order by period_start, history_start, before_lists_of) as integer) as window_key
from periods
