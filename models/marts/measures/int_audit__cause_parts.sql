-- Kitagawa's (1955) split of R - E over bands of taste. In band k, d(k) is everyone's sum(b - e) / sum(m),
-- and w(g, k) is the band's share of group g's slots. See docs/causes.md.
{% set cell = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}

with

bands as (select * from {{ ref('bias_audit', 'int_audit__taste_bands') }}),

-- Each side's sum of (b - e - m d(k))^2. A band that holds no other users has no rest.
beside_everyone as (
    select
        *,
        xx - 2 * d * xm + d * d * mm as own_squares,
        rest_xx - 2 * d * rest_xm + d * d * rest_mm as rest_squares,
        case when own_share < 1 - 1e-9 then 1 - own_share end as rest_share
    from (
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
    ) as joined
),

{% set squares = 'rest_share * rest_share * own_squares + own_share * own_share * rest_squares' %}
sums as (
    select
        {{ cell | join(', ') }},
        sum(m * d) / sum(m) as part_at_own_tastes,  -- The sum of w(g, k) d(k).
        sum(x - m * d) / sum(m) as group_part,  -- The sum of w(g, k) (d(g, k) - d(k)).
        sqrt(greatest(sum({{ squares }}), 0)) / sum(m) as group_error,
        -- d(g, k) - d(k) is the rest's share of d(g, k) - d(rest, k).
        sum((x - m * d) / rest_share) / sum(m) as own_effect,
        sqrt(greatest(sum(({{ squares }}) / (rest_share * rest_share)), 0)) / sum(m) as own_error,
        sum(m * rest_share) / sum(m) as overlap,
        {% for name in ['m', 'mt', 'mtt', 'bt', 'noise', 'lone_mt'] %}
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
        -- All the spread among histories of one item could be noise.
        everyone.noise + everyone.lone_mt * (1 - everyone.mt / everyone.m) as all_noise,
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
)

-- A short history measures taste with noise. So at equal a / n, a group that likes the category more
-- still likes it more, and a system that knows this by other means would seem to treat it differently.
-- That leak is the gap in taste, times the noise's share of the spread, times how steeply lists follow
-- true taste: within the groups or between them, from 1 to 5. Where the spread is nearly all noise, 5.
select
    {{ cell | join(', ') }},
    m,
    everyone_part,
    part_at_own_tastes - everyone_part as taste_mix_part,
    group_part,
    group_error,
    own_effect,
    own_error,
    overlap,
    case when taste_gap is null or all_noise <= 1e-12 then 0 else 1.5 * taste_gap * case
        when all_noise > 0.8 * taste_squares then 5
        else
            all_noise / taste_squares
            * least(greatest(taste_products / (taste_squares - all_noise), shown_gap / nullif(taste_gap, 0), 1), 5)
    end end as leak
from spreads
