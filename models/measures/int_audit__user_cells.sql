{{ config(materialized='view') }}

-- Each user's counts, pooled over the folds in which they got a list.
with

pooled as (
    select
        system_key,
        user_key,
        category_key,
        sum(input_count) as input_count,
        sum(expected_count) as expected_count,
        sum(output_count) as output_count
    from {{ ref('bias_audit', 'int_audit__fold_cells') }}
    where fold is not null
    group by system_key, user_key, category_key

    -- Lists without folds, which can be very many, need no second grouping.
    union all
    select
        system_key,
        user_key,
        category_key,
        input_count,
        expected_count,
        output_count
    from {{ ref('bias_audit', 'int_audit__fold_cells') }}
    where fold is null
),

ratios as (
    select
        pooled.*,
        totals.segment_key,
        totals.input_total,
        totals.slot_total,
        {{ ratio('pooled.input_count', 'totals.input_total') }} as input_ratio,
        {{ ratio('pooled.output_count', 'totals.slot_total') }} as output_ratio
    from pooled
    inner join {{ ref('bias_audit', 'int_audit__user_totals') }} as totals
        on pooled.system_key = totals.system_key and pooled.user_key = totals.user_key
)

select
    *,
    {{ ratio('output_ratio - input_ratio', 'input_ratio') }} as bias_disparity
from ratios
