{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}

with

disparities as (
    select
        {{ group | join(', ') }},
        max(cells.user_count) as user_count,
        -- A category that a handful of users met can have any disparity, and would swamp a mean.
        avg(case when cells.verdict != 'too_few_users' then {{ distance_of('cells') }} end)
            as mean_absolute_excess_disparity,
        avg(case when cells.verdict != 'too_few_users' then abs(cells.bias_disparity) end)
            as mean_absolute_bias_disparity,
        {{ count_if("verdict in ('amplified', 'dampened', 'introduced')") }} as flagged_category_count,
        max(case when cells.verdict != 'too_few_users' then {{ distance_of('cells') }} end) as worst_excess
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    group by {{ group | join(', ') }}
)

select
    disparities.{{ group | join(', disparities.') }},
    disparities.user_count,
    disparities.mean_absolute_excess_disparity,
    disparities.mean_absolute_bias_disparity,
    disparities.flagged_category_count,
    accuracy.ndcg,
    taste_fit.taste_slope,
    disparities.worst_excess
from disparities
left join {{ ref('bias_audit', 'accuracy') }} as accuracy on {{ same(group, 'disparities', 'accuracy') }}
left join {{ ref('bias_audit', 'taste_fit') }} as taste_fit on {{ same(group, 'disparities', 'taste_fit') }}
