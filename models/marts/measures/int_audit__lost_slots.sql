-- The slots that left a group's figures because their title is invented or ambiguous.

with

by_user as (
    select
        slots.view_key,
        slots.cut_key,
        slots.segment_key,
        max(experiments.user_weight) as user_weight,
        count(*) as slot_count,
        {{ count_if("items.unmatched_as = 'invented'") }} as invented_count,
        {{ count_if("items.unmatched_as = 'ambiguous'") }} as ambiguous_count,
        sum(case when items.unmatched_as is null then 0 else slots.amount end) as unmatched_amount,
        sum(case when slots.is_audited or items.unmatched_as is not null then slots.amount else 0 end) as amount
    from ({{ in_each_cut(ref('bias_audit', 'int_audit__slots')) }}) as slots
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on slots.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on slots.experiment_key = experiments.experiment_key
    where {{ audit_settings().matches_titles }}
    group by slots.view_key, slots.cut_key, slots.segment_key, slots.user_key
),

weighted as (
    select
        *,
        case when user_weight = 'equal' then {{ ratio(1, 'amount') }} else 1 end as scale
    from by_user
)

select
    {{ group_of('weighted') }},
    {% for name in ['slot_count', 'invented_count', 'ambiguous_count'] %}
        cast(sum(weighted.{{ name }}) as bigint) as {{ name }},
    {% endfor %}
    {{ ratio('sum(weighted.scale * weighted.unmatched_amount)', 'sum(weighted.scale * weighted.amount)') }}
        as unmatched_share
from weighted
{{ join_groups('weighted') }}
group by {{ group_of('weighted') }}
