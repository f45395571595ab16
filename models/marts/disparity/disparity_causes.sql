-- Kitagawa's (1955) split of R - E over bands of taste. In band k, d(k) is everyone's sum(b - e) / sum(m),
-- and w(g, k) is the band's share of group g's slots. See docs/causes.md.
{% set cell = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}

with

bands as (select * from {{ ref('bias_audit', 'int_audit__taste_bands') }}),

beside_everyone as (
    select
        own.*,
        everyone.x / everyone.m as d,
        own.m / everyone.m as own_share,
        everyone.xx - own.xx as rest_xx,
        everyone.xm - own.xm as rest_xm,
        everyone.mm - own.mm as rest_mm
    from bands as own
    inner join bands as everyone on {{ same(['view_key', 'category_key', 'band'], 'own', 'everyone') }}
    where everyone.group_attribute = 'all' and everyone.m > 0
),

sums as (
    select
        {{ cell | join(', ') }},
        sum(m * d) / sum(m) as part_at_own_tastes,  -- The sum of w(g, k) d(k).
        sum(x - m * d) / sum(m) as group_part,  -- The sum of w(g, k) (d(g, k) - d(k)).
        -- A user's b - e - m d(k) moves the group's side of their band, or the side that it is compared with.
        sqrt(greatest(sum(
            power(1 - own_share, 2) * (xx - 2 * d * xm + d * d * mm)
            + power(own_share, 2) * (rest_xx - 2 * d * rest_xm + d * d * rest_mm)
        ), 0)) / sum(m) as group_error,
        sum(m * (1 - own_share)) / sum(m) as overlap,
        {% for name in ['m', 'mt', 'mtt', 'bt', 'noise'] %}
            sum({{ name }}) as {{ name }},
        {% endfor %}
        sum(x + mt) as b  -- Takes e as m a / n: exact for one history, and very near it over folds.
    from beside_everyone
    group by {{ cell | join(', ') }}
),

-- How tastes spread within the group and within the rest, and how lists follow them there.
spreads as (
    select
        own.*,
        everyone.part_at_own_tastes as everyone_part,
        everyone.noise as all_noise,
        case when own.overlap > 1e-9 then own.mt / own.m - (everyone.mt - own.mt) / (everyone.m - own.m) end
            as taste_gap,
        case when own.overlap > 1e-9 then own.b / own.m - (everyone.b - own.b) / (everyone.m - own.m) end as shown_gap,
        everyone.mtt - own.mt * own.mt / own.m - {{ ratio('power(everyone.mt - own.mt, 2)', 'everyone.m - own.m') }}
            as taste_squares,
        everyone.bt - own.b * own.mt / own.m
        - {{ ratio('(everyone.b - own.b) * (everyone.mt - own.mt)', 'everyone.m - own.m') }}
            as taste_products
    from sums as own
    inner join sums as everyone on {{ same(['view_key', 'category_key'], 'own', 'everyone') }}
    where everyone.group_attribute = 'all'
),

-- A short history measures taste with noise. So at equal a / n, a group that likes the category more
-- still likes it more, and a system that knows this by other means would seem to treat it differently.
-- That leak is the gap in taste, times the noise's share of the spread, times how steeply lists follow
-- true taste: within the groups or between them, from 1 to 5. Where the spread is nearly all noise, 5.
leaks as (
    select
        *,
        case when taste_gap is null or all_noise <= 0 then 0 else 1.5 * overlap * taste_gap * case
            when all_noise > 0.8 * taste_squares then 5
            else
                all_noise / taste_squares
                * least(greatest(taste_products / (taste_squares - all_noise), shown_gap / nullif(taste_gap, 0), 1), 5)
        end end as leak
    from spreads
),

scored as (
    select
        leaks.*,
        algorithms.experiment,
        algorithms.algorithm,
        cells.category,
        cells.user_count,
        cells.category_user_count,
        cells.output_preference_ratio - cells.expected_preference_ratio as share_change,
        leaks.part_at_own_tastes - leaks.everyone_part as taste_mix_part,
        {{ t_quantile('greatest(least(cells.category_user_count, rest.category_user_count) - 1, 1)') }}
        * leaks.group_error as group_margin,
        -- The leak has a direction, and excuses nothing in the other.
        case when leaks.leak * leaks.group_part > 0 then abs(leaks.leak) else 0 end as noise_allowance,
        least(cells.category_user_count, coalesce(rest.category_user_count, 0)) >= settings.min_group_size
            as is_comparable,
        greatest(settings.min_share_change, settings.tolerance * cells.expected_preference_ratio) as least_part
    from leaks
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on leaks.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as cells
        on {{ same(cell, 'leaks', 'cells') }} and cells.basis = 'group'
    left join {{ ref('bias_audit', 'int_audit__estimates') }} as rest
        on {{ same(cell, 'leaks', 'rest') }} and rest.basis = 'rest'
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

normal_scores as (
    select
        *,
        case
            when is_comparable
                then 1.9599640 * greatest(abs(group_part) - noise_allowance, 0) / greatest(group_margin, 1e-9)
        end as z
    from scored
),

tested as (
    {{ with_normal_p_values('normal_scores') }}
)

select
    adjusted.experiment,
    adjusted.algorithm,
    adjusted.group_attribute,
    adjusted.user_group,
    adjusted.category,
    adjusted.user_count,
    adjusted.category_user_count,
    adjusted.share_change,
    adjusted.everyone_part,
    adjusted.taste_mix_part,
    adjusted.group_part,
    case when adjusted.is_comparable then adjusted.group_part - adjusted.group_margin end as group_part_ci_low,
    case when adjusted.is_comparable then adjusted.group_part + adjusted.group_margin end as group_part_ci_high,
    adjusted.noise_allowance,
    adjusted.is_beyond_chance and abs(adjusted.group_part) - adjusted.noise_allowance >= adjusted.least_part
        as is_group_treated_differently,
    popularity.popularity_part
from ({{ with_q_values('tested') }}) as adjusted
inner join {{ ref('bias_audit', 'int_audit__popularity_effects') }} as popularity
    on {{ same(cell, 'adjusted', 'popularity') }}
