-- How much of each category that is off lies in each other one too. Items count by how often they are shown.
with

categories as (
    select distinct
        experiment,
        category
    from {{ ref('bias_audit', 'int_audit__sightings') }}
),

items as (
    select items.*
    from {{ ref('bias_audit', 'int_audit__catalog') }} as items
    inner join categories on {{ same(['experiment', 'category'], 'items', 'categories') }}
    where not items.is_by_user
),

shown as (
    select
        experiment_key,
        item_key,
        count(*) as slot_count
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
    where is_shown and is_among_first
    group by experiment_key, item_key
),

pairs as (
    select
        items.experiment,
        items.category,
        others.category as other_category,
        sum({{ as_float('1 + coalesce(shown.slot_count, 0)') }} * items.weight) as amount,
        sum({{ as_float('1 + coalesce(shown.slot_count, 0)') }} * items.weight * others.weight) as shared_amount
    from items
    inner join items as others on {{ same(['experiment_key', 'item_key'], 'items', 'others') }}
    left join shown on {{ same(['experiment_key', 'item_key'], 'items', 'shown') }}
    group by items.experiment, items.category, others.category
)

select
    pairs.experiment,
    pairs.category,
    pairs.other_category,
    pairs.shared_amount / own.amount as shared_share,
    own.shared_amount / own.amount as own_share
from pairs
inner join pairs as own on {{ same(['experiment', 'category'], 'pairs', 'own') }} and own.category = own.other_category
where pairs.category != pairs.other_category
