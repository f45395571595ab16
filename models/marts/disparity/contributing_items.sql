with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

flagged as (
    select
        cells.*,
        algorithms.view_key,
        sampled.sample_share,
        row_number() over (order by algorithms.view_key, cells.group_attribute, cells.user_group, cells.category)
            as cell_key
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join algorithms on cells.experiment = algorithms.experiment and cells.algorithm = algorithms.algorithm
    inner join {{ ref('bias_audit', 'int_audit__sampled_groups') }} as sampled
        on algorithms.view_key = sampled.view_key and {{ same(['group_attribute', 'user_group'], 'cells', 'sampled') }}
    where
        cells.verdict in ('amplified', 'dampened', 'introduced') and cells.yardstick = 'history'
        and sampled.stands_for_its_group
),

-- Both sides are about the users who got a list. Their choices are those of the sampled ones.
chosen as (
    select
        {{ group_of('by_segment') }},
        by_segment.item_key,
        sum(by_segment.amount) as amount,
        sum(case when by_segment.is_own then by_segment.amount end) as own_amount
    from {{ ref('bias_audit', 'int_audit__chosen_items') }} as by_segment
    {{ join_groups('by_segment') }}
    group by {{ group_of('by_segment') }}, by_segment.item_key
),

listed_totals as (
    select
        view_key,
        group_attribute,
        user_group,
        sum(amount) as amount
    from chosen
    group by view_key, group_attribute, user_group
),

shares as (
    select
        flagged.cell_key,
        case when flagged.verdict = 'dampened' then -1 else 1 end as direction,
        weights.item_key,
        weights.weight * {{ ratio('coalesce(%s, 0)' % amount_in_category('chosen'), 'listed_totals.amount') }}
            as input_share,
        weights.weight * {{ ratio('coalesce(%s, 0)' % amount_in_category('shown'), 'flagged.shown_total') }}
            as output_share
    from flagged
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on flagged.experiment = weights.experiment and flagged.category = weights.category
    left join chosen on {{ same_group('flagged', 'chosen') }} and weights.item_key = chosen.item_key
    inner join listed_totals on {{ same_group('flagged', 'listed_totals') }}
    left join {{ ref('bias_audit', 'int_audit__shown_items') }} as shown
        on {{ same_group('flagged', 'shown') }} and weights.item_key = shown.item_key
),

-- Rounded, so that changes that are equal on paper tie on every engine.
{% set change = 'floor(1e12 * direction * (output_share - input_share) + 0.5)' %}
ranked as (
    select
        *,
        row_number() over (
            partition by cell_key
            order by {{ change }} desc, item_key asc
        ) as rank
    from shares
    where {{ change }} > 0
)

select
    flagged.experiment,
    flagged.algorithm,
    flagged.group_attribute,
    flagged.user_group,
    flagged.category,
    cast(ranked.rank as integer) as rank,
    items.item_id,
    items.title,
    ranked.input_share,
    ranked.output_share,
    ranked.output_share - ranked.input_share as share_change,
    flagged.sample_share
from ranked
inner join flagged on ranked.cell_key = flagged.cell_key
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on ranked.item_key = items.item_key
where ranked.rank <= 10
