{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}

with

disparities as (
    select
        {{ group | join(', ') }},
        max(user_count) as user_count,
        avg(abs(excess_disparity)) as mean_absolute_excess_disparity,
        avg(abs(bias_disparity)) as mean_absolute_bias_disparity,
        {{ count_if("verdict in ('amplified', 'dampened', 'introduced')") }} as flagged_category_count
    from {{ ref('bias_audit', 'bias_disparity') }}
    group by {{ group | join(', ') }}
)

select
    disparities.*,
    accuracy.ndcg
from disparities
left join {{ ref('bias_audit', 'accuracy') }} as accuracy on {{ same(group, 'disparities', 'accuracy') }}
