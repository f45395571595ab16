with

-- 0 is never, 11 is only, and 1 to 10 are tenths.
banded as (
    select
        *,
        case when taste >= 1e9 then 11 else cast(ceil(taste / 1e8) as integer) end as taste_band
    from {{ ref('bias_audit', 'int_audit__tastes') }}
),

bands as (
    select
        {{ group_of('banded') }}, banded.category_key, banded.taste_band,
        sum(banded.user_count) as user_count,
        sum(banded.m) as m,
        sum(banded.b) as b,
        sum(banded.e) as e,
        sum(banded.disparity_sum) as disparity_sum
    from banded
    {{ join_groups('banded') }}
    group by {{ group_of('banded') }}, banded.category_key, banded.taste_band
),

cells as (
    select
        cells.view_key,
        cells.group_attribute,
        cells.user_group,
        cells.category_key,
        cells.category,
        sampled.user_count,
        sampled.sum_m,
        sampled.sample_share
    from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__sampled_groups') }} as sampled on {{ same_group('cells', 'sampled') }}
    where cells.basis = 'group' and cells.yardstick = 'history'
),

-- Users who met the category on neither side have no row, so `never` is the group less the others.
all_bands as (
    select * from bands
    where taste_band > 0
    union all
    select
        cells.view_key,
        cells.group_attribute,
        cells.user_group,
        cells.category_key,
        0 as taste_band,
        cells.user_count - coalesce(sum(case when bands.taste_band > 0 then bands.user_count end), 0) as user_count,
        cells.sum_m - coalesce(sum(case when bands.taste_band > 0 then bands.m end), 0) as m,
        coalesce(sum(case when bands.taste_band = 0 then bands.b end), 0) as b,
        0 as e,
        {{ as_float('null') }} as disparity_sum
    from cells
    left join bands on {{ same_group('cells', 'bands') }} and cells.category_key = bands.category_key
    group by cells.view_key, cells.group_attribute, cells.user_group, cells.category_key, cells.user_count, cells.sum_m
)

select
    algorithms.experiment,
    algorithms.algorithm,
    all_bands.group_attribute,
    all_bands.user_group,
    cells.category,
    case all_bands.taste_band
        when 0 then 'never'
        when 11 then 'only'
        else (all_bands.taste_band - 1) * 10 || '-' || all_bands.taste_band * 10 || '%'
    end as band,
    cast(all_bands.taste_band as integer) as band_number,
    cast(all_bands.user_count as bigint) as user_count,
    {{ ratio('all_bands.e', 'all_bands.m') }} as expected_preference_ratio,
    {{ ratio('all_bands.b', 'all_bands.m') }} as output_preference_ratio,
    {{ ratio('all_bands.b', 'all_bands.e') }} - 1 as excess_disparity,
    {{ ratio('all_bands.disparity_sum', 'all_bands.user_count') }} as mean_user_bias_disparity,
    cells.sample_share
from all_bands
inner join cells on {{ same_group('all_bands', 'cells') }} and all_bands.category_key = cells.category_key
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on all_bands.view_key = algorithms.view_key
where all_bands.user_count > 0
