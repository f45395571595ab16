{{ config(materialized='view') }}

-- The two-sided p-value of "no excess". No engine has Student's t, so Hill's transformation
-- (ACM Algorithm 395, 1970) turns t into a normal z. One and two degrees of freedom are exact.
with

cells as (
    select * from {{ ref('bias_audit', 'int_audit__estimates') }}
    where not is_rest
),

terms as (
    select
        *,
        case
            when freedom > 2 then (freedom - 0.5) * ln(1 + t_statistic * t_statistic / freedom)
        end as y,
        48 * (freedom - 0.5) * (freedom - 0.5) as w
    from cells
),

normal_scores as (
    select
        *,
        sqrt(y) * (
            1 + (y + 3 - (((0.4 * y + 3.3) * y + 24) * y + 85.5) / (0.8 * y * y + 100 + w)) / w
        ) as z
    from terms
)

select
    system_key,
    group_attribute,
    user_group,
    category,
    case
        when missed_chances is not null then least(1, 2 * exp(-least(missed_chances, 700)))
        when freedom = 1 then 1 - 2 * atan(t_statistic) / pi()
        when freedom = 2 then 1 - t_statistic / sqrt(2 + t_statistic * t_statistic)
        else {{ normal_p_value('z') }}
    end as p_value
from normal_scores
