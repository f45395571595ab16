-- Do lists mirror the catalogue rather than the user, or lean to hits?
{{ config(enabled=audit_settings().is_enabled) }}

select
    cells.experiment,
    cells.algorithm,
    cells.category,
    cells.catalog_share,
    cells.expected_preference_ratio,
    cells.output_preference_ratio,
    exposure.popularity_lift,
    exposure.coverage_share
from {{ ref('bias_audit', 'bias_disparity') }} as cells
inner join {{ ref('bias_audit', 'exposure') }} as exposure
    on cells.experiment = exposure.experiment and cells.algorithm = exposure.algorithm
where cells.group_attribute = 'all' and exposure.group_attribute = 'all'
order by cells.experiment, cells.algorithm, cells.category
