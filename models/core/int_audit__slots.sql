-- The formulas are in macros/estimator/slots.sql.
with

every_list as (
    {{ all_lists() }}
)

{{ slots_of('every_list') }}
