{% set step = 'experiment, algorithm, repeat_number, round' %}

with

steps as (
    {{ feedback_steps() }}
),

added as (
    select
        {{ step }}, item_key,
        sum(accepted) as accepted,
        sum(shown) as shown
    from {{ ref('bias_audit', 'int_audit__simulated') }}
    group by {{ step }}, item_key
),

-- Recommenders choose among the items that someone in the cohort chose.
items as (
    select
        steps.*,
        starts.item_key,
        coalesce(added.shown, 0) as shown,
        starts.amount + sum(coalesce(added.accepted, 0)) over (
            partition by steps.experiment, steps.algorithm, steps.repeat_number, starts.item_key order by steps.round
        ) as chosen
    from steps
    inner join {{ ref('bias_audit', 'int_audit__group_items') }} as starts
        on steps.experiment = starts.experiment and starts.group_attribute = 'all'
    left join added on {{ same(step.split(', '), 'steps', 'added') }} and starts.item_key = added.item_key
),

placed as (
    select
        items.*,
        cohorts.catalog_item_count,
        {% for amount in ['chosen', 'shown'] %}
            row_number() over (
                partition by items.{{ step | replace(', ', ', items.') }} order by items.{{ amount }} desc
            ) as {{ amount }}_place,
        {% endfor %}
        cohorts.user_count
    from items
    inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
        on items.experiment = cohorts.experiment and cohorts.group_attribute = 'all'
),

repeats as (
    select
        {{ step }}, user_count,
        {{ gini('sum(chosen * chosen_place)', 'sum(chosen)', 'catalog_item_count') }} as history_gini,
        {{ gini('sum(shown * shown_place)', 'sum(shown)', 'catalog_item_count') }} as gini,
        case when round > 0 then {{ ratio(count_if('shown > 0'), 'catalog_item_count') }} end as coverage_share
    from placed
    group by {{ step }}, user_count, catalog_item_count
)

select
    experiment,
    algorithm,
    cast(round as integer) as round,
    user_count,
    avg(history_gini) as history_gini,
    avg(gini) as gini,
    avg(coverage_share) as coverage_share
from repeats
group by experiment, algorithm, round, user_count
