-- Each group's nDCG over the baseline's. Users in both arms are paired, and users in one are independent.
with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

users as (select * from {{ ref('bias_audit', 'int_audit__user_relevance') }}),

arms as (
    select
        {{ group_of('users') }},
        count(*) as user_count,
        avg(users.ndcg) as ndcg,
        var_samp(users.ndcg) as spread
    from users
    {{ join_groups('users', has_cuts=false) }}
    group by {{ group_of('users') }}
),

in_both as (
    select
        {{ group_of('users') }},
        count(*) as user_count,
        sum(users.ndcg) as total,
        sum(other.ndcg) as other_total,
        sum(users.ndcg * other.ndcg) as products
    from users
    inner join algorithms on users.view_key = algorithms.view_key
    inner join users as other on algorithms.baseline_view_key = other.view_key and users.user_key = other.user_key
    {{ join_groups('users', has_cuts=false) }}
    group by {{ group_of('users') }}
),

means as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        own.group_attribute,
        own.user_group,
        own.user_count,
        other.user_count as other_count,
        own.ndcg as mean_value,
        own.spread,
        other.ndcg as other_mean,
        other.spread as other_spread,
        other.spread / other.user_count as other_variance,
        coalesce((
            in_both.products - other.ndcg * in_both.total - own.ndcg * in_both.other_total
            + in_both.user_count * own.ndcg * other.ndcg
        ) / own.user_count / other.user_count, 0) as covariance,
        {{ seed_variance_of_ndcg('own.view_key', 'own') }} + {{ seed_variance_of_ndcg('other.view_key', 'own') }}
            as added_variance
    from arms as own
    inner join algorithms on own.view_key = algorithms.view_key
    inner join arms as other
        on
            algorithms.baseline_view_key = other.view_key
            and {{ same(['group_attribute', 'user_group'], 'own', 'other') }}
    left join in_both on {{ same_group('own', 'in_both') }}
)

{{ with_ratio_intervals('means') }}
