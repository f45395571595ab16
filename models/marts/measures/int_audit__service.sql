-- How well each group is served: the length of its lists over the baseline's, and the share of them that hold any item
-- over other users'. Lists may be shorter on a small screen, so only a baseline says how long they should be.
with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

account as (select * from {{ ref('bias_audit', 'int_audit__account') }}),

sides as (
    select
        'shorter_lists' as shortfall,
        own.view_key,
        own.group_attribute,
        own.user_group,
        own.served_user_count as user_count,
        own.size_total as total,
        own.size_squares as squares,
        other.served_user_count as other_count,
        other.size_total as other_total,
        other.size_squares as other_squares
    from account as own
    inner join algorithms on own.view_key = algorithms.view_key
    inner join account as other
        on
            algorithms.baseline_view_key = other.view_key
            and {{ same(['group_attribute', 'user_group'], 'own', 'other') }}

    union all
    select
        'empty_lists' as shortfall,
        own.view_key,
        own.group_attribute,
        own.user_group,
        own.served_user_count as user_count,
        own.filled_total as total,
        own.filled_squares as squares,
        everyone.served_user_count - own.served_user_count as other_count,
        everyone.filled_total - own.filled_total as other_total,
        everyone.filled_squares - own.filled_squares as other_squares
    from account as own
    inner join account as everyone on own.view_key = everyone.view_key and everyone.group_attribute = 'all'
    where not own.is_cut
),

means as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        sides.*,
        {{ ratio('sides.total', 'sides.user_count') }} as mean_value,
        {{ spread_of('sides.total', 'sides.squares', 'sides.user_count') }} as spread,
        {{ ratio('sides.other_total', 'sides.other_count') }} as other_mean,
        {% set other_spread = spread_of('sides.other_total', 'sides.other_squares', 'sides.other_count') %}
        {{ other_spread }} as other_spread,
        {{ ratio(other_spread, 'sides.other_count') }} as other_variance,
        0 as covariance,
        0 as added_variance
    from sides
    inner join algorithms on sides.view_key = algorithms.view_key
)

{{ with_ratio_intervals('means') }}
