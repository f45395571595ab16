-- The last word on each cell before this run, whichever earlier run it came from.
{% set cell = 'experiment, algorithm, group_attribute, user_group, category' %}

with

earlier as (select * from {{ ref('bias_audit', 'int_audit__earlier_cells') }}),

aged as (
    select
        *,
        coalesce(finding_status not in ('resolved', 'pending'), false) as is_open,
        row_number() over (partition by {{ cell }} order by run_age, is_respelt) as cell_age,
        row_number() over (
            partition by {{ cell }}, finding_status in ('new', 'worsened') order by run_age, is_respelt
        ) = 1 and finding_status in ('new', 'worsened') as is_last_alert
    from earlier
),

previous as (
    select
        latest.*,
        latest.run_age = 1 as is_from_previous_run,
        alert.excess_ci_low as alert_ci_low,
        alert.excess_ci_high as alert_ci_high,
        alert.output_preference_ratio as alert_output_ratio
    from aged as latest
    left join aged as alert
        on {{ same_mart_cell('latest', 'alert') }} and latest.is_open and alert.is_last_alert and alert.is_same_measure
    where latest.cell_age = 1
),

-- In how many of the sightings that confirm_runs asks for, the cell was waiting to open or to worsen.
waits as (
    select
        previous.{{ cell | replace(', ', ', previous.') }},
        {{ count_if(
            "case when not previous.is_open then earlier.finding_status = 'pending'"
            ~ " when previous.finding_direction = 'down' then earlier.excess_ci_high < previous.alert_ci_low"
            ~ " else earlier.excess_ci_low > previous.alert_ci_high end"
        ) }} as wait_count
    from previous
    inner join earlier
        on {{ same_mart_cell('previous', 'earlier') }} and previous.finding_direction = earlier.finding_direction
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where earlier.sighting_age < settings.confirm_runs and earlier.is_same_measure
    group by previous.{{ cell | replace(', ', ', previous.') }}
)

select
    previous.*,
    coalesce(waits.wait_count, 0) as wait_count
from previous
left join waits on {{ same_mart_cell('previous', 'waits') }}
