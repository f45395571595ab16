-- Kitagawa's (1955) split of R - E over bands of taste. In band k, d(k) is everyone's sum(b - e) / sum(m),
-- and w(g, k) is the band's share of group g's slots. See docs/method.md.
{% set cell = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}

with

bands as (select * from {{ ref('bias_audit', 'int_audit__taste_bands') }}),

-- With r = b - e - m d(k) over a user's slots in the group, and R over all their slots, the group's part has the
-- variance sum((r - own_share R)^2). That pairs the users whom a group of lists shares with the rest. A band that
-- holds no other slots has no rest.
beside_everyone as (
    select
        *,
        xx - 2 * d * xm + d * d * mm
        - 2 * own_share * (shared_xx - d * shared_xm + d * d * shared_mm)
        + own_share * own_share * (all_xx - 2 * d * all_xm + d * d * all_mm) as squares,
        case when held_share < 1 - 1e-9 then 1 - held_share end as rest_share
    from (
        select
            own.*,
            everyone.x / everyone.m as d,
            own.m / everyone.m as own_share,
            own.held_m / everyone.m as held_share,
            everyone.xx as all_xx,
            everyone.xm as all_xm,
            everyone.mm as all_mm
        from bands as own
        inner join bands as everyone on {{ same(['view_key', 'category_key', 'band'], 'own', 'everyone') }}
        where everyone.group_attribute = 'all' and everyone.m > 0
    ) as joined
),

sums as (
    select
        {{ cell | join(', ') }},
        sum(m * d) / sum(m) as part_at_own_tastes,  -- The sum of w(g, k) d(k).
        sum(x - m * d) / sum(m) as group_part,  -- The sum of w(g, k) (d(g, k) - d(k)).
        sqrt(greatest(sum(case when rest_share is not null then squares end), 0)) / sum(m) as group_error,
        -- d(g, k) - d(k) is the rest's share of d(g, k) - d(rest, k).
        sum((x - m * d) / rest_share) / sum(m) as own_effect,
        sqrt(greatest(sum(squares / (rest_share * rest_share)), 0)) / sum(m) as own_error,
        sum(m * rest_share) / sum(m) as overlap,
        {% for name in ['user_count', 'm', 'held_m', 'mt', 'mtt', 'bt', 'noise', 'lone_mt'] %}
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
        {% for name, term in {'taste_gap': 'mt', 'shown_gap': 'b'}.items() %}
            case
                when own.overlap > 1e-9
                    then (own.{{ term }} / own.m - everyone.{{ term }} / everyone.m) / (1 - own.held_m / everyone.m)
            end as {{ name }},
        {% endfor %}
        everyone.mtt - everyone.mt * everyone.mt / everyone.m as all_squares,
        everyone.bt - everyone.b * everyone.mt / everyone.m as all_products,
        own.held_m * (1 - own.held_m / everyone.m) as gap_weight
    from sums as own
    inner join sums as everyone on {{ same(['view_key', 'category_key'], 'own', 'everyone') }}
    where everyone.group_attribute = 'all'
),

within as (
    select
        *,
        all_squares - gap_weight * taste_gap * taste_gap as taste_squares,
        all_products - gap_weight * taste_gap * shown_gap as taste_products
    from spreads
)

-- A short history measures taste with noise. So at equal a / n, a group that likes the category more
-- still likes it more, and a system that knows this by other means would seem to treat it differently.
-- That leak is the gap in taste, times the noise's share of the spread, times how steeply lists follow
-- true taste: within the groups or between them, from 1 to 5. Where the spread is nearly all noise, 5.
select
    {{ cell | join(', ') }},
    user_count as category_user_count,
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
from within
