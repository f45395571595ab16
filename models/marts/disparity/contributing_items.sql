{% set group = ['experiment', 'group_attribute', 'user_group'] %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

flagged as (
    select
        cells.*,
        algorithms.view_key,
        row_number() over (order by algorithms.view_key, cells.group_attribute, cells.user_group, cells.category)
            as cell_key
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join algorithms on cells.experiment = algorithms.experiment and cells.algorithm = algorithms.algorithm
    where cells.verdict in ('amplified', 'dampened', 'introduced')
),

-- Both sides cover the same users, so the choices of those who got no list are taken off.
unlisted_users as (
    select
        algorithms.view_key,
        members.*
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join algorithms on members.experiment_key = algorithms.experiment_key
    where not exists (
        select 1 from {{ ref('bias_audit', 'int_audit__view_users') }} as view_users
        where view_users.view_key = algorithms.view_key and view_users.user_key = members.user_key
    )
),

unlisted as (
    select
        {{ group_of('unlisted_users') }},
        choices.item_key,
        sum(choices.amount) as amount
    from {{ ref('bias_audit', 'int_audit__choices') }} as choices
    inner join unlisted_users on {{ same(['experiment_key', 'user_key'], 'choices', 'unlisted_users') }}
    {{ join_groups('unlisted_users') }}
    group by {{ group_of('unlisted_users') }}, choices.item_key
),

listed_totals as (
    select
        {{ group_of('view_users') }},
        sum(members.n) as amount
    from {{ ref('bias_audit', 'int_audit__view_users') }} as view_users
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['segment_key', 'user_key'], 'view_users', 'members') }}
    {{ join_groups('view_users') }}
    group by {{ group_of('view_users') }}
),

shares as (
    select
        flagged.cell_key,
        case when flagged.verdict = 'dampened' then -1 else 1 end as direction,
        weights.item_key,
        weights.weight
        * {{ ratio('coalesce(chosen.amount, 0) - coalesce(unlisted.amount, 0)', 'listed_totals.amount') }}
            as input_share,
        weights.weight * {{ ratio('coalesce(shown.amount, 0)', 'flagged.shown_total') }} as output_share
    from flagged
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as weights
        on flagged.experiment = weights.experiment and flagged.category = weights.category
    left join {{ ref('bias_audit', 'int_audit__group_items') }} as chosen
        on {{ same(group, 'flagged', 'chosen') }} and weights.item_key = chosen.item_key
    left join unlisted on {{ same_group('flagged', 'unlisted') }} and weights.item_key = unlisted.item_key
    inner join listed_totals on {{ same_group('flagged', 'listed_totals') }}
    left join {{ ref('bias_audit', 'int_audit__shown_items') }} as shown
        on {{ same_group('flagged', 'shown') }} and weights.item_key = shown.item_key
),

ranked as (
    select
        *,
        row_number() over (
            partition by cell_key
            order by direction * (output_share - input_share) desc, item_key asc
        ) as rank
    from shares
    where direction * (output_share - input_share) > 0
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
    ranked.output_share - ranked.input_share as share_change
from ranked
inner join flagged on ranked.cell_key = flagged.cell_key
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on ranked.item_key = items.item_key
where ranked.rank <= 10
