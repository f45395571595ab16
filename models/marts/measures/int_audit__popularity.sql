-- How many of a cohort's users chose each item, and its band.
with

everyones_items as (
    select * from {{ ref('bias_audit', 'int_audit__group_items') }}
    where group_attribute = 'all'
)

{{ popularity_bands('everyones_items') }}
