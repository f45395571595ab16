-- The last word on each row before this run, whichever earlier run it came from.
with

aged as (
    select
        *,
        row_number() over (partition by check_name, place_key order by run_age, is_respelt) as result_age,
        -- A check that is unconfirmed stores no side, and keeps the one that it last had.
        first_value(direction) over (
            partition by check_name, place_key
            order by case when direction is null then 1 else 0 end, run_age, is_respelt
        ) as last_direction
    from {{ ref('bias_audit', 'int_audit__earlier_results') }}
)

select
    *,
    case when status in ('new', 'worsened', 'persisting', 'unconfirmed') then last_direction end as open_direction
from aged
where result_age = 1
