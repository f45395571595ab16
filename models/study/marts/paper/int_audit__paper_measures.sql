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
        cells.*,
        counts.b,
        counts.m
    from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
    {{ join_groups('counts') }}
    inner join cells
        on
            {{ same(['view_key', 'category_key'], 'counts', 'cells') }}
            and {{ same(['group_attribute', 'user_group'], 'user_groups', 'cells') }}
    where {{ taste('counts') }} >= 1e9 and {{ audit_settings().preset == 'paper' }}
),

never as (
    select * from {{ ref('bias_audit', 'extreme_preferences') }}
    where extreme = 'never'
),

members as (
    select
        experiments.experiment,
        members.pair_count
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on members.experiment_key = experiments.experiment_key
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

-- majority_move is the largest move that more than half of the algorithms make.
{% for name, relation, keys, figure in [
    ('fewest_interactions', 'members', [], 'min(pair_count)'),
    ('users', 'cohorts', ['user_group'], 'max(user_count)'),
    ('interactions', 'cohorts', ['user_group'], 'max(interaction_count)'),
    ('density', 'cohorts', ['user_group'], 'max(density)'),
    ('catalog', 'inputs', ['user_group', 'category'], 'max(catalog_item_count)'),
    ('input', 'inputs', ['user_group', 'category'], 'max(preference_ratio)'),
    ('never', 'never', ['user_group', 'category'], 'max(user_count)'),
    ('output', 'cells', ['algorithm', 'user_group', 'category'], 'max(output_preference_ratio)'),
    ('disparity', 'cells', ['algorithm', 'user_group', 'category'], 'max(bias_disparity)'),
    ('only', 'extremes', ['algorithm', 'user_group', 'category'], 'sum(b) / sum(m)'),
    ('mean_absolute', 'cells', ['algorithm', 'user_group'], 'avg(abs(bias_disparity))'),
    ('category_absolute', 'cells', ['user_group', 'category'], 'avg(abs(bias_disparity))'),
    ('group_gap', 'group_gaps', [], 'avg(gap)'),
    ('majority_move', 'moves', ['user_group', 'category'], 'max(case when algorithm_share > 0.5 then move end)'),
] %}
    {% set seed = 'null' if relation in ['members', 'cohorts', 'inputs', 'never'] else 'seed' %}
    union all
    select
        {{ seed }} as seed,
        concat_ws('/', {{ (['experiment', "'%s'" % name] + keys) | join(', ') }}) as measure,
        {{ figure }} as measured
    from {{ relation }}
    group by {{ (['experiment', seed] + keys) | reject('==', 'null') | join(', ') }}
{% endfor %}
