-- Each group's nDCG over the baseline's. Users in both arms are paired, and users in one are independent.
{% set settings = audit_settings() %}
{% set counts_leavers = settings.has_comparisons and settings.leaves_later_events %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

scores as (select * from {{ ref('bias_audit', 'int_audit__user_relevance') }}),

-- Useless lists can drive users away, so one who chooses nothing afterwards scores 0. Each arm is summed with those
-- zeros and without.
users as (
    select
        view_key,
        user_key,
        segment_key,
        ndcg,
        true as is_scored,
        false as has_zeros
    from scores
    {% if counts_leavers %}
        union all
        select
            view_key,
            user_key,
            segment_key,
            ndcg,
            true as is_scored,
            true as has_zeros
        from scores

        union all
        select distinct
            served.view_key,
            served.user_key,
            members.segment_key,
            0 as ndcg,
            false as is_scored,
            true as has_zeros
        from {{ ref('bias_audit', 'int_audit__served') }} as served
        inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
            on served.experiment_key = experiments.experiment_key
        inner join {{ ref('bias_audit', 'int_audit__members') }} as members
            on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
        left join scores on {{ same(['view_key', 'user_key'], 'served', 'scores') }}
        where scores.user_key is null and {{ is_scored_later('served', 'experiments') }}
    {% endif %}
),

arms as (
    select
        {{ group_of('users') }},
        users.has_zeros,
        count(*) as user_count,
        {{ count_if('users.is_scored') }} as scored_count,
        avg(users.ndcg) as ndcg,
        var_samp(users.ndcg) as spread
    from users
    {{ join_groups('users', has_cuts=false) }}
    group by {{ group_of('users') }}, users.has_zeros
),

in_both as (
    select
        {{ group_of('users') }},
        users.has_zeros,
        count(*) as user_count,
        sum(users.ndcg) as total,
        sum(other.ndcg) as other_total,
        sum(users.ndcg * other.ndcg) as products
    from users
    inner join algorithms on users.view_key = algorithms.view_key
    inner join users as other
        on algorithms.baseline_view_key = other.view_key and {{ same(['user_key', 'has_zeros'], 'users', 'other') }}
    {{ join_groups('users', has_cuts=false) }}
    group by {{ group_of('users') }}, users.has_zeros
),

means as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        own.group_attribute,
        own.user_group,
        own.user_count,
        other.user_count as other_count,
        other.scored_count as other_scored_count,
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
            and {{ same(['group_attribute', 'user_group', 'has_zeros'], 'own', 'other') }}
    left join in_both on {{ same_group('own', 'in_both') }} and own.has_zeros = in_both.has_zeros
    {% if counts_leavers %}
        -- Where a candidate was served on other days than the baseline, the log may end before its users have chosen.
        left join (
            select distinct view_key from {{ ref('bias_audit', 'int_audit__arm_caveats') }}
            where caveat = 'arms_served_apart'
        ) as apart on own.view_key = apart.view_key
        where own.has_zeros = (apart.view_key is null)
    {% endif %}
)

{{ with_ratio_intervals('means') }}
