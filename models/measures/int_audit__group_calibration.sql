-- Steck (2018): KL(p || 0.99 q + 0.01 p), where p is the history's spread over categories and q the
-- list's. The share of p keeps it finite when a list lacks a category.
with

shares as (
    select
        system_key,
        user_key,
        segment_key,
        fold,
        {{ ratio('input_split_count', 'input_total') }} as p,
        {{ ratio('output_split_count', 'slot_total') }} as q
    from {{ ref('bias_audit', 'int_audit__fold_cells') }}
    where input_count > 0
),

by_fold as (
    select
        system_key,
        user_key,
        segment_key,
        sum(p * ln(p / (0.99 * q + 0.01 * p))) as miscalibration
    from shares
    group by system_key, user_key, segment_key, fold
),

by_user as (
    select
        system_key,
        segment_key,
        avg(miscalibration) as miscalibration
    from by_fold
    group by system_key, user_key, segment_key
)

select
    by_user.system_key,
    user_groups.group_attribute,
    user_groups.user_group,
    count(*) as user_count,
    avg(by_user.miscalibration) as miscalibration
from by_user
inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
    on by_user.system_key = user_groups.system_key and by_user.segment_key = user_groups.segment_key
group by by_user.system_key, user_groups.group_attribute, user_groups.user_group
