with

fits as (
    select distinct
        experiment,
        algorithm,
        fold,
        offsets_path
    from ({{ trained('fits') }}) as ledger
),

-- Offsets that were fitted on half of the users, measured on the other half.
unseen as (
    select
        cells.*,
        views.experiment,
        views.algorithm
    from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__trained_views') }} as views on cells.view_key = views.view_key
    where views.kind = 'unseen' and cells.basis = 'group'
),

offsets as (
    select
        stored.*,
        fits.experiment,
        fits.algorithm,
        fits.fold,
        stored.target_ratio - stored.reached_ratio as shortfall
    from ({{ trained('offsets') }}) as stored
    inner join fits on stored.path = fits.offsets_path
)

select
    offsets.experiment,
    offsets.algorithm,
    cast(offsets.fold as integer) as fold,
    offsets.group_attribute,
    offsets.user_group,
    offsets.category,
    offsets.score_offset,
    offsets.tie_break,
    offsets.score_basis,
    offsets.target_ratio,
    offsets.reached_ratio,
    offsets.shortfall,
    case
        when offsets.shortfall is null or abs(offsets.shortfall) < 1e-9 then null
        when offsets.has_too_few_users then 'too few users met this category to fit an offset'
        -- Lists hold whole items, so a miss of two slots, or of one in a thousand, is only rounding.
        when not offsets.is_bounded and abs(offsets.shortfall) <= greatest({{ ratio(2, 'offsets.slot_count') }}, 0.001)
            then null
        when offsets.target_ratio > offsets.highest_reachable_ratio
            then 'the candidates hold too few items of this category'
        when offsets.target_ratio < offsets.lowest_reachable_ratio
            then 'the candidates hold too few items outside this category'
        when offsets.is_bounded then 'the offset that it needs is too large to be safe'
        else 'no mix of the candidates was found that meets every category at once'
    end as shortfall_reason,
    cast(offsets.depth as integer) as depth,
    offsets.is_bounded,
    offsets.breaks_ties_by_user,
    unseen.category_user_count as unseen_user_count,
    unseen.excess_disparity as unseen_excess_disparity,
    unseen.excess_ci_low as unseen_ci_low,
    unseen.excess_ci_high as unseen_ci_high,
    offsets.ordering_offset,
    offsets.mean_taste
from offsets
left join unseen on {{ same_mart_cell('offsets', 'unseen') }}
