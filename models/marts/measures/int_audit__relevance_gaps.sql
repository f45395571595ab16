-- Each group's nDCG over what other users get at its mix of tenths of history length, since heavy users are easier to
-- serve (Ekstrand et al., 2018). See docs/method.md.
with

tenths as (
    select
        {{ group_of('users') }},
        users.tenth,
        count(*) as user_count,
        sum(users.ndcg) as total,
        sum(users.ndcg * users.ndcg) as squares
    from {{ ref('bias_audit', 'int_audit__user_relevance') }} as users
    {{ join_groups('users', has_cuts=false) }}
    group by {{ group_of('users') }}, users.tenth
),

sides as (
    select
        own.*,
        sum(own.user_count) over (partition by own.view_key, own.group_attribute, own.user_group) as group_size,
        everyone.user_count - own.user_count as other_count,
        {{ ratio('everyone.total - own.total', 'everyone.user_count - own.user_count') }} as other_mean,
        coalesce({{ spread_of(
            'everyone.total - own.total', 'everyone.squares - own.squares', 'everyone.user_count - own.user_count'
        ) }}, everyone.squares - own.squares) as other_spread
    from tenths as own
    inner join tenths as everyone on {{ same(['view_key', 'tenth'], 'own', 'everyone') }}
    where everyone.group_attribute = 'all'
),

-- Only the tenths that hold other users can be compared, and they must hold half of the group.
sums as (
    select
        view_key,
        group_attribute,
        user_group,
        {{ sums_of(['user_count', 'total', 'squares', 'other_count']) }},
        sum(user_count * other_mean) as other_total,
        sum(total * other_mean) as products,
        sum(user_count * other_mean * other_mean) as other_squares,
        sum(user_count * other_spread) / sum(user_count) as other_spread,
        sum(power(user_count, 2) * other_spread / other_count) / power(sum(user_count), 2) as other_variance
    from sides
    where other_count > 0
    group by view_key, group_attribute, user_group
    having 2 * sum(user_count) >= max(group_size)
),

-- The group's own spread is what its users' tenths leave unexplained.
means as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        sums.view_key,
        sums.group_attribute,
        sums.user_group,
        sums.user_count,
        sums.other_count,
        sums.total / sums.user_count as mean_value,
        {% set q = ratio('sums.total', 'sums.other_total') %}
        {{ ratio(
            'greatest(sums.squares - %s * (2 * sums.products - %s * sums.other_squares), 0)' % (q, q), 'sums.user_count - 1'
        ) }} as spread,
        sums.other_total / sums.user_count as other_mean,
        sums.other_spread,
        sums.other_variance,
        0 as covariance,
        {{ seed_variance_of_ndcg('sums.view_key', 'sums') }} as added_variance
    from sums
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on sums.view_key = algorithms.view_key
)

{{ with_ratio_intervals('means') }}
