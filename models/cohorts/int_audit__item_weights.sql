-- Which items an experiment keeps, and how much each counts in each of its categories.
-- depends_on: {{ ref('bias_audit', 'stg_audit__served_errors') }}
with

named as (
    select
        experiment,
        lower(category) as folded_category,
        bool_or(is_excluded) as is_excluded
    from {{ ref('bias_audit', 'input_audit__named_categories') }}
    group by experiment, lower(category)
),

kept as (
    select
        experiments.experiment,
        experiments.experiment_key,
        experiments.overlap_rule,
        item_categories.item_key,
        item_categories.category,
        count(*) over (partition by experiments.experiment, item_categories.item_key)
            as category_count
    from {{ ref('bias_audit', 'stg_audit__item_categories') }} as item_categories
    cross join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    left join named
        on
            experiments.experiment = named.experiment
            and lower(item_categories.category) = named.folded_category
    where coalesce(not named.is_excluded, experiments.has_all_categories)
)

select
    experiment,
    experiment_key,
    item_key,
    category,
    cast(dense_rank() over (order by experiment, category) as integer) as category_key,
    category_count,
    case when overlap_rule = 'fractional' then {{ ratio(1, 'category_count') }} else 1 end as weight
from kept
where overlap_rule != 'exclude' or category_count = 1
