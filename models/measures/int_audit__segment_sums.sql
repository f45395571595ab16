-- Sums over users, which add up to any group. The letters are those of docs/method.md: a user chose
-- a of n in the category, and was shown b of m where calibrated lists would show e.
with

cells as (
    select
        system_key,
        segment_key,
        category_key,
        bias_disparity,
        input_count as a,
        input_total as n,
        output_count as b,
        slot_total as m,
        expected_count as e,
        -- 0 is never, 11 is only, and 1 to 10 are tenths. The 1e-9 absorbs rounding at the edges.
        case
            when input_count = 0 then 0
            when input_ratio > 1 - 1e-9 then 11
            else greatest(cast(ceil(10 * input_ratio - 1e-9) as integer), 1)
        end as taste_band
    from {{ ref('bias_audit', 'int_audit__user_cells') }}
)

select
    system_key,
    segment_key,
    category_key,
    taste_band,
    count(*) as met_count,
    count(bias_disparity) as chose_count,
    {{ count_if('b > 0') }} as shown_count,
    coalesce(sum(bias_disparity), 0) as disparity_sum,
    sum(m) as met_m,
    sum(m * m) as met_mm,
    sum(a) as a,
    sum(b) as b,
    {% for product in ['aa', 'ab', 'am', 'an', 'bb', 'bm', 'bn', 'eb', 'ee', 'em'] %}
        sum({{ product[0] }} * {{ product[1] }}) as sum_{{ product }},
    {% endfor %}
    sum(e) as e
from cells
group by system_key, segment_key, category_key, taste_band
