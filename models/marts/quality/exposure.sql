-- With several seeds, each figure is the mean of the seeds' own.
with

shown as (
    select
        shown_items.*,
        items.category_count,
        coalesce(popularity.user_count, 0) as popularity,
        coalesce(popularity.band, 'tail') as band,
        row_number() over (
            partition by shown_items.view_key, shown_items.group_attribute, shown_items.user_group
            order by shown_items.amount desc, shown_items.item_key asc
        ) as place
    from {{ ref('bias_audit', 'int_audit__shown_items') }} as shown_items
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
        on {{ same(['experiment_key', 'item_key'], 'shown_items', 'items') }} and items.is_first_row
    left join {{ ref('bias_audit', 'int_audit__popularity') }} as popularity
        on {{ same(['experiment_key', 'item_key'], 'items', 'popularity') }}
),

shown_sums as (
    select
        view_key,
        group_attribute,
        user_group,
        count(*) as item_count,
        sum(amount) as amount,
        sum(amount * place) as place_sum,
        sum(amount * popularity) as popularity_sum,
        sum(amount * category_count) as category_sum,
        sum(case when band = 'tail' then amount else 0 end) as tail_sum
    from shown
    group by view_key, group_attribute, user_group
),

-- A category with the share E of the demand gets none of M slots with the chance (1 - E)^M.
categories as (
    select
        *,
        sum_e / nullif(sum(sum_e) over (partition by view_key, group_attribute, user_group), 0) as demand_share,
        case when shown_count = 0 and expected_count > 0 then 1 else 0 end as unshown,
        -- Kept from underflowing, which PostgreSQL refuses.
        case
            when expected_count = 0 or sum_e >= sum_m then 0
            else exp(greatest(slot_count * ln(1 - sum_e / sum_m), -50))
        end as chance
    from {{ ref('bias_audit', 'int_audit__cell_sums') }}
    where basis = 'group'
),

sizes as (
    select
        view_key,
        group_attribute,
        user_group,
        max(user_count) as user_count,
        sum(unshown) as unshown_count,
        sum(unshown * demand_share) as unshown_share,
        sum(chance) as chance_count,
        sum(chance * demand_share) as chance_share,
        sqrt(sum(chance * (1 - chance) * demand_share * demand_share)) as chance_error
    from categories
    group by view_key, group_attribute, user_group
),

segment_slots as (
    select
        view_key,
        cut_key,
        segment_key,
        count(*) as slot_count,
        {{ count_if('is_audited') }} as audited_count
    from ({{ in_each_cut(ref('bias_audit', 'int_audit__slots')) }}) as slots
    where {{ is_published('view_key') }}
    group by view_key, cut_key, segment_key
),

group_slots as (
    select
        {{ group_of('segment_slots') }},
        {{ ratio('sum(segment_slots.audited_count)', 'sum(segment_slots.slot_count)') }} as audited_slot_share
    from segment_slots
    {{ join_groups('segment_slots') }}
    group by {{ group_of('segment_slots') }}
),

-- How popular the listed items would be, if each were as popular as its user's average item.
histories as (
    select
        {{ group_of('bands') }},
        {{ ratio('sum(bands.popularity_sum)', 'sum(bands.whole_amount)') }} as popularity
    from {{ ref('bias_audit', 'int_audit__history_bands') }} as bands
    {{ join_groups('bands') }}
    group by {{ group_of('bands') }}
)

select
    fits.experiment,
    fits.algorithm,
    group_slots.group_attribute,
    group_slots.user_group,
    max(coalesce(sizes.user_count, 0)) as user_count,
    avg({{ ratio('coalesce(shown_sums.item_count, 0)', 'cohorts.catalog_item_count') }}) as coverage_share,
    avg({{ gini('shown_sums.place_sum', 'shown_sums.amount', 'cohorts.catalog_item_count') }}) as gini,
    avg(case
        when sampled.stands_for_its_group
            then {{ ratio('shown_sums.popularity_sum', 'shown_sums.amount * histories.popularity') }} - 1
    end) as popularity_lift,
    avg({{ ratio('shown_sums.category_sum', 'shown_sums.amount') }}) as categories_per_item,
    avg(group_slots.audited_slot_share) as audited_slot_share,
    avg(case when cohorts.interaction_count > 0 then {{ ratio('shown_sums.tail_sum', 'shown_sums.amount') }} end)
        as long_tail_share,
    cast(round(avg(sizes.unshown_count)) as bigint) as unshown_category_count,
    avg(sizes.unshown_share) as unshown_demand_share,
    avg(sizes.chance_count) as unshown_category_chance,
    avg(sizes.chance_share) as unshown_demand_chance,
    -- Half the tolerance is the limit of the moved share too. One category is told as a finding.
    coalesce(
        avg(sizes.unshown_count) > 1
        and avg(sizes.unshown_share - sizes.chance_share - 3 * sizes.chance_error) > max(settings.tolerance) / 2,
        false
    ) as is_much_unshown,
    avg(coalesce(sampled.sample_share, case when sizes.user_count > 0 then 0 else 1 end)) as sample_share
from group_slots
inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on group_slots.view_key = fits.view_key
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
    on
        fits.experiment = cohorts.experiment
        and {{ same(['group_attribute', 'user_group'], 'group_slots', 'cohorts') }}
left join shown_sums on {{ same_group('group_slots', 'shown_sums') }}
left join histories on {{ same_group('group_slots', 'histories') }}
left join {{ ref('bias_audit', 'int_audit__sampled_groups') }} as sampled on {{ same_group('group_slots', 'sampled') }}
left join sizes on {{ same_group('group_slots', 'sizes') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
group by fits.experiment, fits.algorithm, group_slots.group_attribute, group_slots.user_group
