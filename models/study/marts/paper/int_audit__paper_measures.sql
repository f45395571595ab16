{{ config(materialized='view') }}

-- Every figure that a claim can name, under a key such as action_romance/output/bpr/F/Action.
-- Those of algorithms are given for each seed, and as the mean over seeds under the seed -1.
with

cohorts as (select * from {{ ref('bias_audit', 'cohorts') }}),

inputs as (select * from {{ ref('bias_audit', 'input_preference_ratios') }}),

single_fits as (select * from {{ ref('bias_audit', 'int_audit__fits') }}),

seeds as (select distinct seed from single_fits),

fits as (
    select
        -1 as seed,
        view_key,
        experiment,
        algorithm
    from {{ ref('bias_audit', 'int_audit__algorithms') }}
    union all
    select
        seeds.seed,
        single_fits.view_key,
        single_fits.experiment,
        single_fits.algorithm
    from seeds
    inner join single_fits on seeds.seed = coalesce(single_fits.seed, seeds.seed)
),

cells as (
    select
        estimates.*,
        fits.seed,
        fits.experiment,
        fits.algorithm
    from {{ ref('bias_audit', 'int_audit__estimates') }} as estimates
    inner join fits on estimates.view_key = fits.view_key
    where estimates.basis = 'group'
),

-- The users who chose nothing else.
extremes as (
    select
        {{ group_of('counts') }}, counts.category_key,
        {{ ratio('sum(counts.b)', 'sum(counts.m)') }} as output_preference_ratio
    from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
    {{ join_groups('counts') }}
    where {{ taste('counts') }} >= 1e9 and {{ audit_settings().preset == 'paper' }}
    group by {{ group_of('counts') }}, counts.category_key
),

group_gaps as (
    select
        seed,
        experiment,
        max(bias_disparity) - min(bias_disparity) as gap
    from cells
    where group_attribute != 'all'
    group by seed, experiment, algorithm, group_attribute, category
),

moves as (
    select
        seed,
        experiment,
        user_group,
        category,
        abs(output_preference_ratio - input_preference_ratio) as move,
        cume_dist() over (
            partition by seed, experiment, user_group, category
            order by abs(output_preference_ratio - input_preference_ratio) desc
        ) as algorithm_share
    from cells
)

select null as seed, 'rated_items' as measure, {{ as_float('count(*)') }} as measured
from {{ ref('bias_audit', 'int_audit__items') }}
where has_interactions

union all
select
    null as seed,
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
    select
        {{ 'seed' if relation == 'cells' else 'null as seed' }},
        concat_ws('/', experiment, '{{ name }}', {{ keys }}) as measure,
        {{ column }} as measured
    from {{ relation }}
{% endfor %}

union all
select
    null as seed,
    concat_ws('/', experiment, 'never', user_group, category) as measure,
    max(user_count) as measured
from {{ ref('bias_audit', 'extreme_preferences') }}
where extreme = 'never'
group by experiment, user_group, category

union all
select
    cells.seed,
    concat_ws('/', cells.experiment, 'only', cells.algorithm, cells.user_group, cells.category) as measure,
    extremes.output_preference_ratio as measured
from extremes
inner join cells on {{ same_group('extremes', 'cells') }} and extremes.category_key = cells.category_key

union all
select
    seed,
    concat_ws('/', experiment, 'mean_absolute', algorithm, user_group) as measure,
    avg(abs(bias_disparity)) as measured
from cells
group by seed, experiment, algorithm, user_group

union all
select
    seed,
    concat_ws('/', experiment, 'category_absolute', user_group, category) as measure,
    avg(abs(bias_disparity)) as measured
from cells
group by seed, experiment, user_group, category

union all
select
    seed,
    concat_ws('/', experiment, 'group_gap') as measure,
    avg(gap) as measured
from group_gaps
group by seed, experiment

-- The largest move that more than half of the algorithms make.
union all
select
    seed,
    concat_ws('/', experiment, 'majority_move', user_group, category) as measure,
    max(move) as measured
from moves
where algorithm_share > 0.5
group by seed, experiment, user_group, category
