{{ config(materialized='view') }}

select
    algorithms.experiment,
    algorithms.algorithm,
    users.user_id,
    categories.category,
    counts.a / counts.n as input_preference_ratio,
    counts.b / counts.m as output_preference_ratio,
    counts.bias_disparity,
    case when counts.n is not null then counts.a end as chosen_sum,
    counts.n as chosen_total,
    counts.b as shown_sum,
    counts.m as shown_total,
    counts.e as expected_sum
from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on counts.view_key = algorithms.view_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on counts.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
    on counts.category_key = categories.category_key and categories.is_first_item
where counts.cut_key = 0 and categories.yardstick is not null
