-- How steeply each group's lists follow each person's own taste. With x = a / n and y = b / m, and the group's
-- means X and Y, a user has the `product` sum((x - X) (y - Y)) and the `square` sum((x - X)^2) over categories.
-- See docs/method.md.
{% set one_group = 'view_key, group_attribute, user_group' %}
{% set shares %}
    select *, a / n as x, b / m as y from (
        select * from {{ ref('bias_audit', 'int_audit__user_counts') }}
        union all
        select * from {{ ref('bias_audit', 'int_audit__variant_counts') }}
    ) as counts
    where view_key in (select views.view_key from views)
{% endset %}

with

-- The reference points have a slope. And one caveat asks whether the bottom of a list follows tastes better than
-- its top.
views as (
    select
        view_key,
        kind,
        parent_key,
        replicate_count
    from {{ ref('bias_audit', 'int_audit__views') }}
    where kind != 'trial'
    union all
    select
        view_key,
        kind,
        parent_key,
        replicate_count
    from {{ ref('bias_audit', 'int_audit__variants') }}
    where kind = 'reversed_scores' or parent_key is null
),

users as (
    select
        view_users.*,
        case when {{ shows_its_noise('view_users') }} then view_users.m else 0 end as weight,
        view_users.slot_count * views.replicate_count as chance_count
    from (
        select * from {{ ref('bias_audit', 'int_audit__view_users') }}
        union all
        select * from {{ ref('bias_audit', 'int_audit__variant_users') }}
    ) as view_users
    inner join views on view_users.view_key = views.view_key
    where view_users.n is not null
),

-- Read twice, since a query that is used twice would be stored whole.
shares as ({{ shares }}),

-- In this order, each user's rows are summed as they come. Otherwise a large log spills each once for every group.
shares_by_user as (
    {{ shares }}
    order by view_key, user_key
),

segments as (
    select
        segments.view_key,
        segments.cut_key,
        segments.segment_key,
        user_groups.group_attribute,
        user_groups.user_group,
        cast(dense_rank() over (order by {{ group_of('segments') }}) as integer) as group_key,
        sum(segments.weight) over (partition by {{ group_of('segments') }}) as group_weight
    from (
        select
            view_key,
            cut_key,
            segment_key,
            sum(weight) as weight
        from users
        group by view_key, cut_key, segment_key
    ) as segments
    {{ join_groups('segments') }}
),

segment_sums as (
    select
        shares.view_key,
        shares.cut_key,
        shares.segment_key,
        shares.category_key,
        sum(users.weight * shares.x) as sum_x,
        sum(users.weight * shares.y) as sum_y,
        {% set is_strong = 'shares.x >= 0.2 - 1e-9' %}
        {{ count_if(is_strong) }} as strong_count,
        {{ count_if(is_strong ~ ' and shares.b = 0') }} as lost_count,
        -- (1 - x)^m, kept from underflowing, which PostgreSQL refuses.
        sum(case
            when {{ is_strong }} and shares.x < 1 then exp(greatest(users.chance_count * ln(1 - shares.x), -50))
            else 0
        end) as lost_by_chance
    from shares
    inner join users on {{ same(['view_key', 'cut_key', 'user_key'], 'shares', 'users') }}
    group by shares.view_key, shares.cut_key, shares.segment_key, shares.category_key
),

means as (
    select
        segments.group_key,
        segment_sums.category_key,
        {{ ratio('sum(segment_sums.sum_x)', 'max(segments.group_weight)') }} as x,
        {{ ratio('sum(segment_sums.sum_y)', 'max(segments.group_weight)') }} as y,
        sum(segment_sums.strong_count) as strong_count,
        sum(segment_sums.lost_count) as lost_count,
        sum(segment_sums.lost_by_chance) as lost_by_chance
    from segment_sums
    inner join segments on {{ same(['view_key', 'cut_key', 'segment_key'], 'segment_sums', 'segments') }}
    group by segments.group_key, segment_sums.category_key
),

totals as (
    select
        group_key,
        sum(x * y) as xy,
        sum(x * x) as xx,
        {{ ratio('sum(lost_count)', 'sum(strong_count)') }} as lost_taste_share,
        {{ ratio('sum(lost_by_chance)', 'sum(strong_count)') }} as lost_taste_chance
    from means
    group by group_key
),

-- Multiplied out, so that a category which the user never met needs no row: it adds only X Y and X X.
met as (
    select
        segments.group_key,
        shares.view_key,
        shares.cut_key,
        shares.user_key,
        sum(shares.x * shares.y - shares.x * means.y - shares.y * means.x) as product,
        sum(shares.x * (shares.x - 2 * means.x)) as square,
        sum(shares.taste_variance) as taste_variance
    from shares_by_user as shares
    inner join segments on {{ same(['view_key', 'cut_key', 'segment_key'], 'shares', 'segments') }}
    inner join means on segments.group_key = means.group_key and shares.category_key = means.category_key
    group by segments.group_key, shares.view_key, shares.cut_key, shares.user_key
),

-- Over the sum of squares, the sum of `product` is the slope, and that of `gap` is the slope less the reliability.
terms as (
    select
        met.group_key,
        users.weight,
        users.weight * (met.product + totals.xy) as product,
        users.weight * (met.square + totals.xx) as square,
        users.weight * (met.product + totals.xy - met.square - totals.xx + met.taste_variance / (users.effective_n - 1))
            as gap
    from met
    inner join users on {{ same(['view_key', 'cut_key', 'user_key'], 'met', 'users') }}
    inner join totals on met.group_key = totals.group_key
    where users.weight > 0
),

sums as (
    select
        group_key,
        count(*) as user_count,
        greatest(floor({{ effective_size('weight') }} + 0.5), 2) as effective_count,
        {% for name, term in {'slope': 'product', 'gap': 'gap'}.items() %}
            sum({{ term }}) / sum(square) as {{ name }},
            sum({{ term }} * {{ term }}) as {{ name }}_squares,
            sum({{ term }} * square) as {{ name }}_products,
        {% endfor %}
        sum(square) as sum_square,
        sum(square * square) as square_squares
    from terms
    group by group_key
    having count(*) > 1 and sum(square) > 1e-12 * sum(weight)
),

-- A ratio of two sums over users has the variance sum(z^2) N / (N - 1), with z = (term - ratio square) / sum(square).
ratios as (
    select
        named.*,
        totals.lost_taste_share,
        totals.lost_taste_chance,
        {% for name in ['slope', 'gap'] %}
            sums.{{ name }},
            (
                sums.{{ name }}_squares - 2 * sums.{{ name }} * sums.{{ name }}_products
                + power(sums.{{ name }}, 2) * sums.square_squares
            ) / power(sums.sum_square, 2) * sums.user_count / (sums.user_count - 1) as {{ name }}_variance,
        {% endfor %}
        coalesce(sums.user_count, 0) as user_count,
        sums.effective_count
    from (select distinct group_key, {{ one_group }} from segments) as named
    inner join totals on named.group_key = totals.group_key
    left join sums on named.group_key = sums.group_key
),

replicates as (
    select
        views.parent_key as view_key,
        ratios.group_attribute,
        ratios.user_group,
        {% for name in ['slope', 'gap'] %}
            var_samp(ratios.{{ name }}) as {{ name }}_between,
            avg(ratios.{{ name }}_variance) as {{ name }}_within,
        {% endfor %}
        count(*) as replicate_count
    from ratios
    inner join views on ratios.view_key = views.view_key and views.kind = 'replicate'
    group by views.parent_key, ratios.group_attribute, ratios.user_group
),

variances as (
    select
        ratios.*,
        {% for name in ['slope', 'gap'] %}
            replicates.{{ name }}_between,
            greatest(ratios.{{ name }}_variance, {{ least_variance('ratios.effective_count') }}) as {{ name }}_own,
            {{ replicate_variance(
                'replicates.%s_between' % name, 'replicates.%s_within' % name, 'ratios.%s_variance' % name,
                'replicates.replicate_count'
            ) }} as {{ name }}_added,
        {% endfor %}
        replicates.replicate_count
    from ratios
    left join replicates on {{ same_group('ratios', 'replicates') }}
),

errors as (
    select
        {% for name in ['slope', 'gap'] %}
            sqrt({{ name }}_own + {{ name }}_added) as {{ name }}_error,
            {{ freedom_with_replicates(
                name ~ '_own', 'effective_count - 1', name ~ '_added', name ~ '_between', 'replicate_count'
            ) }} as {{ name }}_freedom,
        {% endfor %}
        variances.*
    from variances
)

select
    {{ one_group }},
    {% for name in ['slope', 'gap'] %}
        {{ name }},
        {{ name }}_error,
        {{ name }}_freedom,
        {{ t_quantile(name ~ '_freedom') }} * {{ name }}_error as {{ name }}_margin,
    {% endfor %}
    user_count,
    slope - gap as reliability,
    lost_taste_share,
    lost_taste_chance
from errors
