{% set group = ['experiment', 'group_attribute', 'user_group'] %}

with

systems as (
    select * from {{ ref('bias_audit', 'int_audit__systems') }}
    where role = 'audited'
),

flagged as (
    select
        cells.*,
        systems.system_key,
        cohorts.interaction_count
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join systems on cells.experiment = systems.experiment and cells.algorithm = systems.algorithm
    inner join {{ ref('bias_audit', 'cohorts') }} as cohorts on {{ same(group, 'cells', 'cohorts') }}
    where cells.verdict in ('amplified', 'dampened', 'introduced')
),

-- Both sides cover the same users, so the choices of those who got no list are taken off.
unlisted as (select * from {{ ref('bias_audit', 'int_audit__unlisted_choices') }}),

unlisted_totals as (
    select
        system_key,
        group_attribute,
        user_group,
        sum(user_count) as interaction_count
    from unlisted
    group by system_key, group_attribute, user_group
),

shares as (
    select
        flagged.experiment,
        flagged.algorithm,
        flagged.group_attribute,
        flagged.user_group,
        flagged.category,
        case when flagged.verdict = 'dampened' then -1 else 1 end as direction,
        weights.item_key,
        weights.weight * {{ ratio(
            'coalesce(chosen.user_count, 0) - coalesce(unlisted.user_count, 0)',
            'flagged.interaction_count - coalesce(unlisted_totals.interaction_count, 0)'
        ) }} as input_share,
        weights.weight * {{ ratio('coalesce(shown.slot_count, 0)', 'flagged.slot_count') }}
            as output_share
    from flagged
    inner join {{ ref('bias_audit', 'int_audit__item_weights') }} as weights
        on flagged.experiment = weights.experiment and flagged.category = weights.category
    left join {{ ref('bias_audit', 'int_audit__group_items') }} as chosen
        on {{ same(group, 'flagged', 'chosen') }} and weights.item_key = chosen.item_key
    left join unlisted on {{ same_group('flagged', 'unlisted') }} and weights.item_key = unlisted.item_key
    left join unlisted_totals on {{ same_group('flagged', 'unlisted_totals') }}
    left join {{ ref('bias_audit', 'int_audit__shown_items') }} as shown
        on {{ same_group('flagged', 'shown') }} and weights.item_key = shown.item_key
),

ranked as (
    select
        *,
        row_number() over (
            partition by experiment, algorithm, group_attribute, user_group, category
            order by direction * (output_share - input_share) desc, item_key asc
        ) as rank
    from shares
    where direction * (output_share - input_share) > 0
)

select
    ranked.experiment,
    ranked.algorithm,
    ranked.group_attribute,
    ranked.user_group,
    ranked.category,
    cast(ranked.rank as integer) as rank,
    items.item_id,
    items.title,
    ranked.input_share,
    ranked.output_share,
    ranked.output_share - ranked.input_share as share_change
from ranked
inner join {{ ref('bias_audit', 'stg_audit__items') }} as items on ranked.item_key = items.item_key
where ranked.rank <= 10
