with

stored as (
    {{ trained('offsets') }}
),

fits as (
    {{ trained('fits') }}
)

select
    fits.experiment,
    fits.algorithm,
    cast(fits.fold as integer) as fold,
    stored.group_attribute,
    stored.user_group,
    stored.category,
    stored.score_offset,
    stored.tie_break,
    stored.score_basis,
    stored.target_ratio,
    stored.reached_ratio,
    stored.target_ratio - stored.reached_ratio as shortfall,
    case
        -- Lists hold whole items, so a miss of two slots, or of one in a thousand, is only rounding.
        when
            abs(stored.target_ratio - stored.reached_ratio)
            <= greatest({{ ratio(2, 'stored.slot_count') }}, 0.001)
            then null
        when stored.target_ratio > stored.highest_reachable_ratio
            then 'the candidates hold too few items of this category'
        when stored.target_ratio < stored.lowest_reachable_ratio
            then 'the candidates hold too few items outside this category'
        else 'no mix of the candidates was found that meets every category at once'
    end as shortfall_reason
from stored
inner join fits on stored.path = fits.offsets_path
where fits.role = 'audited'
