{{ config(materialized='view') }}

-- Every figure that a claim can name, under a key such as action_romance/output/bpr/F/Action.
with

cohorts as (select * from {{ ref('bias_audit', 'cohorts') }}),

inputs as (select * from {{ ref('bias_audit', 'input_preference_ratios') }}),

cells as (select * from {{ ref('bias_audit', 'bias_disparity') }}),

extremes as (select * from {{ ref('bias_audit', 'extreme_preferences') }}),

group_gaps as (
    select
        experiment,
        max(bias_disparity) - min(bias_disparity) as gap
    from cells
    where group_attribute != 'all'
    group by experiment, algorithm, group_attribute, category
),

moves as (
    select
        experiment,
        user_group,
        category,
        abs(output_preference_ratio - input_preference_ratio) as move,
        cume_dist() over (
            partition by experiment, user_group, category
            order by abs(output_preference_ratio - input_preference_ratio) desc
        ) as algorithm_share
    from cells
)

select 'rated_items' as measure, {{ as_float('count(*)') }} as measured
from {{ ref('bias_audit', 'int_audit__items') }}
where has_interactions

union all
select
    concat_ws('/', experiments.experiment, 'fewest_interactions') as measure,
    min(members.pair_count) as measured
from {{ ref('bias_audit', 'int_audit__members') }} as members
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on members.experiment_key = experiments.experiment_key
group by experiments.experiment

{% for name, relation, keys, column in [
    ('users', 'cohorts', 'user_group', 'user_count'),
    ('interactions', 'cohorts', 'user_group', 'interaction_count'),
    ('density', 'cohorts', 'user_group', 'density'),
    ('catalog', 'inputs', 'user_group, category', 'catalog_item_count'),
    ('input', 'inputs', 'user_group, category', 'preference_ratio'),
    ('output', 'cells', 'algorithm, user_group, category', 'output_preference_ratio'),
    ('disparity', 'cells', 'algorithm, user_group, category', 'bias_disparity'),
] %}
    union all
    select concat_ws('/', experiment, '{{ name }}', {{ keys }}) as measure, {{ column }} as measured
    from {{ relation }}
{% endfor %}

union all
select
    concat_ws('/', experiment, 'never', user_group, category) as measure,
    max(user_count) as measured
from extremes
where extreme = 'never'
group by experiment, user_group, category

union all
select
    concat_ws('/', experiment, 'only', algorithm, user_group, category) as measure,
    output_preference_ratio as measured
from extremes
where extreme = 'only'

union all
select
    concat_ws('/', experiment, 'mean_absolute', algorithm, user_group) as measure,
    avg(abs(bias_disparity)) as measured
from cells
group by experiment, algorithm, user_group

union all
select
    concat_ws('/', experiment, 'category_absolute', user_group, category) as measure,
    avg(abs(bias_disparity)) as measured
from cells
group by experiment, user_group, category

union all
select
    concat_ws('/', experiment, 'group_gap') as measure,
    avg(gap) as measured
from group_gaps
group by experiment

-- The largest move that more than half of the algorithms make.
union all
select
    concat_ws('/', experiment, 'majority_move', user_group, category) as measure,
    max(move) as measured
from moves
where algorithm_share > 0.5
group by experiment, user_group, category
