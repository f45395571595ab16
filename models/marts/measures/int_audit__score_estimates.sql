-- Each group's mean score, with a t interval over users that also covers the luck of the seeds.
{% set keys = 'basis, measure, seed' %}

with

scores as (select * from {{ ref('bias_audit', 'int_audit__user_scores') }}),

-- A row with no seed holds a user's mean over the seeds.
users as (
    select * from scores
    union all
    select
        basis,
        view_key,
        cut_key,
        null as seed,
        user_key,
        segment_key,
        measure,
        avg(score) as score
    from scores
    where seed is not null
    group by basis, view_key, cut_key, user_key, segment_key, measure
),

segments as (
    select
        {{ keys }}, view_key, cut_key, segment_key,
        count(*) as user_count,
        sum(score) as total,
        sum(score * score) as squares
    from users
    group by {{ keys }}, view_key, cut_key, segment_key
),

means as (
    select
        {{ group_of('segments') }}, segments.{{ keys | replace(', ', ', segments.') }},
        cast(sum(segments.user_count) as bigint) as user_count,
        sum(segments.total) / sum(segments.user_count) as score,
        sum(segments.squares) as squares,
        {{ ratio(
            'greatest(sum(segments.squares) - power(sum(segments.total), 2) / sum(segments.user_count), 0)',
            'sum(segments.user_count) * (sum(segments.user_count) - 1)'
        ) }} as user_variance
    from segments
    {{ join_groups('segments') }}
    group by {{ group_of('segments') }}, segments.{{ keys | replace(', ', ', segments.') }}
),

seeds as (
    select
        view_key,
        group_attribute,
        user_group,
        basis,
        measure,
        count(*) as seed_count,
        var_samp(score) as between_seeds,
        avg(user_variance) as within_seeds
    from means
    where seed is not null
    group by view_key, group_attribute, user_group, basis, measure
),

variances as (
    select
        means.*,
        seeds.seed_count,
        seeds.between_seeds,
        {{ replicate_variance(
            'seeds.between_seeds', 'seeds.within_seeds', 'means.user_variance', 'seeds.seed_count'
        ) }} as seed_variance
    from means
    left join seeds on {{ same_group('means', 'seeds') }} and {{ same(['basis', 'measure'], 'means', 'seeds') }}
    where means.seed is null
),

errors as (
    select
        *,
        sqrt(user_variance + seed_variance) as standard_error,
        {{ freedom_with_replicates(
            'user_variance', 'user_count - 1', 'seed_variance', 'between_seeds', 'seed_count'
        ) }} as degrees_of_freedom
    from variances
)

select
    *,
    -- Scores that do not vary say nothing of their spread.
    case when standard_error > 1e-7 then {{ t_quantile('degrees_of_freedom') }} * standard_error end as margin
from errors
