with

bands as (
    select
        sums.system_key,
        user_groups.group_attribute,
        user_groups.user_group,
        categories.category,
        sums.taste_band,
        sum(sums.met_count) as user_count,
        sum(sums.met_m) as m,
        sum(sums.b) as b,
        sum(sums.e) as e,
        sum(sums.disparity_sum) as disparity_sum
    from {{ ref('bias_audit', 'int_audit__segment_sums') }} as sums
    inner join {{ ref('bias_audit', 'int_audit__system_groups') }} as user_groups
        on sums.system_key = user_groups.system_key and sums.segment_key = user_groups.segment_key
    inner join {{ ref('bias_audit', 'int_audit__categories') }} as categories
        on sums.category_key = categories.category_key
    where user_groups.role = 'audited'
    group by sums.system_key, user_groups.group_attribute, user_groups.user_group, categories.category, sums.taste_band
),

-- Users who met the category on neither side have no row, so `never` is the group less the others.
never_chose as (
    select
        cells.system_key,
        cells.group_attribute,
        cells.user_group,
        cells.category,
        0 as taste_band,
        cells.user_count - cells.chose_count as user_count,
        cells.m - coalesce(sum(case when bands.taste_band > 0 then bands.m end), 0) as m,
        coalesce(sum(case when bands.taste_band = 0 then bands.b end), 0) as b,
        0 as e,
        {{ as_float('null') }} as disparity_sum
    from {{ ref('bias_audit', 'int_audit__cell_sums') }} as cells
    left join bands on {{ same_cell('cells', 'bands') }}
    where not cells.is_rest and cells.user_count > cells.chose_count
    group by
        cells.system_key, cells.group_attribute, cells.user_group, cells.category,
        cells.user_count, cells.chose_count, cells.m
),

all_bands as (
    select * from bands
    where taste_band > 0
    union all
    select * from never_chose
)

select
    systems.experiment,
    systems.algorithm,
    all_bands.group_attribute,
    all_bands.user_group,
    all_bands.category,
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
    {{ ratio('all_bands.disparity_sum', 'all_bands.user_count') }} as mean_user_bias_disparity
from all_bands
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems
    on all_bands.system_key = systems.system_key
where systems.role = 'audited'
