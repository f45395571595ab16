-- Which items an experiment keeps, and how much each counts in each of its categories.
with

weighted as (
    select
        experiment,
        experiment_key,
        item_key,
        category,
        cast(dense_rank() over (order by experiment, category) as integer) as category_key,
        category_count,
        yardstick,
        target_share,
        is_unranked,
        is_by_user,
        is_own,
        case when overlap_rule = 'fractional' then {{ ratio(1, 'category_count') }} else 1 end as weight,
        -- Joins that want each item once take the first of these, and those that want each category, the second.
        row_number() over (partition by experiment, item_key order by category) = 1 as is_first_row,
        row_number() over (partition by experiment, category order by item_key) = 1 as is_first_item
    from {{ ref('bias_audit', 'int_audit__item_categories') }}
    where not is_dropped
)

select
    *,
    count(*) over (partition by category_key) as category_item_count,
    sum(weight) over (partition by category_key) as category_weight,
    {{ count_if('is_first_row') }} over (partition by experiment) as catalog_item_count,
    case when not is_by_user then sum(weight) over (partition by category_key) end
    / {{ count_if('is_first_row') }} over (partition by experiment) as catalog_share
from weighted
