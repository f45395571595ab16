-- A cut, such as a surface, shares its users with the other slots. These sums over its users set the two side by
-- side: `own` is in the cut, `whole` is all of the user's slots, and `other` is the difference, weighed on its own.
-- The rows with no category cover every user of the cut, as if it held every slot. The others cover those who met
-- the category.
with

list_users as (select * from {{ ref('bias_audit', 'int_audit__list_users') }}),

amounts as (
    select
        own.view_key,
        own.cut_key,
        own.user_key,
        own.segment_key,
        sampled.user_key is not null as is_sampled,
        own.m,
        whole.m as whole_m,
        own.slot_scale,
        whole.slot_scale as whole_scale,
        -- Zero where the user has no other slots.
        case
            when whole.m / whole.slot_scale < (1 + 1e-9) * own.m / own.slot_scale then 0
            when experiments.user_weight = 'equal' then 1 / (whole.m / whole.slot_scale - own.m / own.slot_scale)
            else own.slot_scale
        end as other_scale
    from list_users as own
    inner join list_users as whole
        on {{ same(['view_key', 'user_key'], 'own', 'whole') }} and whole.cut_key = 0
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on whole.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on own.experiment_key = experiments.experiment_key
    left join {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled
        on {{ same(['experiment_key', 'user_key'], 'own', 'sampled') }}
    where own.cut_key != 0
),

counts as (
    select
        amounts.*,
        whole.category_key,
        {{ taste('whole') }} as taste,
        coalesce(own.b, 0) as b,
        coalesce(own.e, whole.e * amounts.m / amounts.whole_m) as e,
        whole.b as whole_b,
        whole.e as whole_e
    from amounts
    inner join {{ ref('bias_audit', 'int_audit__counts') }} as whole
        on {{ same(['view_key', 'user_key'], 'amounts', 'whole') }} and whole.cut_key = 0
    left join {{ ref('bias_audit', 'int_audit__counts') }} as own
        on {{ same(['view_key', 'cut_key', 'user_key'], 'amounts', 'own') }} and whole.category_key = own.category_key

    union all
    select
        *,
        null as category_key,
        0 as taste,
        m as b,
        m as e,
        whole_m as whole_b,
        whole_m as whole_e
    from amounts
),

sides as (
    select
        *,
        {% for name in ['b', 'e'] %}
            other_scale * (whole_{{ name }} / whole_scale - {{ name }} / slot_scale) as other_{{ name }},
        {% endfor %}
        b - e as x,
        whole_b - whole_e as whole_x
    from counts
)

select
    view_key,
    cut_key,
    segment_key,
    is_sampled,
    category_key,
    taste,
    -- What everyone's sums gain when the cut is taken out.
    -{{ count_if('other_scale = 0 or (category_key is not null and other_b + other_e < 1e-12)') }} as gained_count,
    sum(other_b - whole_b) as gained_b,
    sum(other_e - whole_e) as gained_e,
    sum(other_b * other_b - whole_b * whole_b) as gained_bb,
    sum(other_b * other_e - whole_b * whole_e) as gained_be,
    sum(other_e * other_e - whole_e * whole_e) as gained_ee,
    sum(b * other_b) as sum_bb,
    sum(b * other_e) as sum_be,
    sum(e * other_b) as sum_eb,
    sum(e * other_e) as sum_ee,
    -- For the own effect: the cut's part of everyone's m, and its products with the whole.
    sum(m * whole_scale / slot_scale) as held_m,
    sum(x * whole_x) as shared_xx,
    sum(x * whole_m + m * whole_x) as shared_xm,
    sum(m * whole_m) as shared_mm
from sides
group by view_key, cut_key, segment_key, is_sampled, category_key, taste
