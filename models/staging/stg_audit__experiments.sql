with

latest_list as (
    select last_served_at
    from {{ ref('bias_audit', 'stg_audit__input_summary') }}
    where input_name = 'served_lists'
),

period_ends as (
    select
        experiments.*,
        case
            when experiments.served_days is not null
                then coalesce(experiments.as_of, latest_list.last_served_at)
        end as period_end
    from {{ ref('bias_audit', 'input_audit__experiments') }} as experiments
    cross join latest_list
),

-- Lists count in (period_start, period_end], and events in (history_start, period_start].
periods as (
    select
        *,
        period_end - served_days * interval '1 day' as period_start,
        period_end - (served_days + history_days) * interval '1 day' as history_start
    from period_ends
)

select
    *,
    -- Joins that touch every interaction use this number, which is twice as quick as the name.
    cast(row_number() over (order by experiment) as integer) as experiment_key,
    -- Experiments that see the same events share one de-duplicated copy of them.
    cast(dense_rank() over (order by period_start, history_start) as integer) as history_key
from periods
