-- The groups in which two arms could differ for another reason than their lists. See docs/releases.md.
with

arms as (select * from {{ ref('bias_audit', 'int_audit__arms') }}),

apart as (
    select view_key from arms
    where not has_same_users
    union distinct
    select baseline_view_key as view_key from arms
    where not has_same_users
),

-- The logarithm of each user's number of choices, under no category, and their share of each category. Each user
-- counts once, since how many slots they get is the arm's doing.
traits as (
    select
        users.view_key,
        users.cut_key,
        users.segment_key,
        cast(null as integer) as category_key,
        ln({{ as_float('greatest(members.pair_count, 1)') }}) as x
    from {{ ref('bias_audit', 'int_audit__view_users') }} as users
    inner join apart on users.view_key = apart.view_key
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['segment_key', 'user_key'], 'users', 'members') }}

    union all
    select
        counts.view_key,
        counts.cut_key,
        counts.segment_key,
        counts.category_key,
        counts.a / counts.n as x
    from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
    inner join apart on counts.view_key = apart.view_key
    where {{ audit_settings().has_comparisons }} and counts.n is not null
),

by_segment as (
    select
        view_key,
        cut_key,
        segment_key,
        category_key,
        count(*) as user_count,
        sum(x) as sum_x,
        sum(x * x) as sum_xx
    from traits
    group by view_key, cut_key, segment_key, category_key
),

-- Only the number of choices has a row for every user.
sums as (
    select
        {{ group_of('by_segment') }}, by_segment.category_key,
        max(sum(by_segment.user_count)) over (partition by {{ group_of('by_segment') }}) as user_count,
        sum(by_segment.sum_x) as sum_x,
        sum(by_segment.sum_xx) as sum_xx
    from by_segment
    {{ join_groups('by_segment') }}
    group by {{ group_of('by_segment') }}, by_segment.category_key
),

means as (
    select
        *,
        sum_x / user_count as mean_x,
        greatest(sum_xx / user_count - power(sum_x / user_count, 2), 0) as variance
    from sums
),

-- Shares are skewed, so the variance is the larger of Welch's and the pooled one.
scored as (
    select
        arms.view_key,
        arms.experiment,
        arms.group_attribute,
        arms.user_group,
        own.category_key,
        case
            when own.category_key is null then exp(abs(own.mean_x - other.mean_x)) - 1
            else abs(own.mean_x - other.mean_x) / nullif(greatest(own.mean_x, other.mean_x), 0)
        end as relative_gap,
        abs(own.mean_x - other.mean_x) as gap,
        abs(own.mean_x - other.mean_x) / sqrt(greatest(
            own.variance / own.user_count + other.variance / other.user_count,
            own.variance / other.user_count + other.variance / own.user_count,
            1e-12
        )) as z
    from arms
    inner join means as own on {{ same_group('arms', 'own') }}
    inner join means as other
        on
            arms.baseline_view_key = other.view_key
            and {{ same(['group_attribute', 'user_group'], 'own', 'other') }}
            and own.category_key is not distinct from other.category_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where not arms.has_same_users and least(own.user_count, other.user_count) >= settings.min_group_size
),

tested as (
    {{ with_normal_p_values('scored') }}
)

select
    adjusted.view_key,
    adjusted.group_attribute,
    adjusted.user_group,
    'arms_unlike' as caveat,
    case when adjusted.category_key is null then 'the length of their histories' else 'their share of a category' end
        as trait,
    adjusted.relative_gap as measured
from ({{ with_q_values('tested') }}) as adjusted
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where
    adjusted.q_value < 0.01 and case
        when adjusted.category_key is null then adjusted.relative_gap > 0.25
        else adjusted.relative_gap > settings.tolerance and adjusted.gap >= {{ least_move('settings') }}
    end

union all
select
    view_key,
    group_attribute,
    user_group,
    'arms_served_apart' as caveat,
    null as trait,
    1 - shared_day_share as measured
from arms
where shared_day_share < 0.8
