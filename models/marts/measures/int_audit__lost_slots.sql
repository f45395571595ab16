-- The slots that left a group's figures because nobody can say what they held: a title that is invented or
-- ambiguous, or an id that no other input has, where the experiment leaves out (unknown). Under targets and `own`,
-- (unknown) has no cell, so an id that items lacks is counted here although it stays in m.
{% set is_stranger = 'not items.is_in_catalog and not items.has_interactions' %}
{% set is_unseen =
    "(experiments.yardstick = 'target' or experiments.own_column is not null) and not items.is_in_catalog" %}
{% set settings = audit_settings() %}
{% set has_none = is_empty(
    'int_audit__items', 'not is_in_catalog' ~ ('' if settings.has_fixed_shares or settings.has_own else ' and not has_interactions')
) %}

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
        {{ count_if('items.unmatched_as is null and (not slots.is_audited and %s or %s)' % (is_stranger, is_unseen)) }}
            as unknown_count,
        sum(case when items.unmatched_as is null then 0 else slots.amount end) as unmatched_amount,
        sum(case when slots.is_audited or items.unmatched_as is not null then slots.amount else 0 end) as amount
    from ({{ in_each_cut(ref('bias_audit', 'int_audit__slots')) }}) as slots
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on slots.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on slots.experiment_key = experiments.experiment_key
    where {{ 'false' if has_none else 'true' }}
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
    {% for name in ['slot_count', 'invented_count', 'ambiguous_count', 'unknown_count'] %}
        cast(sum(weighted.{{ name }}) as bigint) as {{ name }},
    {% endfor %}
    {{ ratio('sum(weighted.scale * weighted.unmatched_amount)', 'sum(weighted.scale * weighted.amount)') }}
        as unmatched_share
from weighted
{{ join_groups('weighted') }}
group by {{ group_of('weighted') }}
