-- Is a disparity a few hits, or the whole category?
{{ config(enabled=audit_settings().is_enabled) }}

select
    experiment,
    algorithm,
    category,
    rank,
    item_id,
    title,
    input_share,
    output_share
from {{ ref('bias_audit', 'contributing_items') }}
where group_attribute = 'all' and rank <= 3
order by experiment, algorithm, category, rank
