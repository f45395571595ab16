-- The cells that left their level for some days, and came back.
{% set cell = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}

with

days as (
    {{ cell_days() }}
),

periods as (
    select
        periods.*,
        cells.category,
        cells.yardstick,
        cells.fair_low,
        cells.fair_high,
        cells.category_user_count,
        cells.expected_preference_ratio,
        (1 + periods.excess_within) * cells.expected_preference_ratio as output_preference_ratio,
        periods.excess_within - periods.margin as excess_ci_low,
        periods.excess_within + periods.margin as excess_ci_high,
        count(*) over (partition by cells.experiment_key) as cell_count
    from ({{ periods_of('days', cell) }}) as periods
    inner join {{ ref('bias_audit', 'int_audit__cells') }} as cells on {{ same(cell, 'periods', 'cells') }}
)

select
    periods.*,
    abs(periods.excess_after - periods.excess_before) <= settings.tolerance as is_back,
    periods.p_value * periods.cell_count < 0.05 and {{ is_finding('periods', 'settings') }}
    and (periods.excess_within - periods.excess_before) * sign(periods.excess_within) > settings.tolerance
    and (periods.excess_within - periods.excess_after) * sign(periods.excess_within) > settings.tolerance as is_found
from periods
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where periods.last_day is not null
