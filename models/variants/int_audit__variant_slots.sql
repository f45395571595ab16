-- The lists of each variant, weighed as the audit's are.
{% set user = ['experiment_key', 'user_key', 'served_at', 'item_key'] %}

with

variants as (select * from {{ ref('bias_audit', 'int_audit__variants') }}),

own as (
    {{ reading_histories() }}
),

slice_segments as (
    select * from {{ ref('bias_audit', 'int_audit__searched_groups') }}
    where attribute_count = 0
),

variant_lists as (
    select
        variants.view_key,
        lists.{{ user | join(', lists.') }},
        coalesce(own.history_key, lists.history_key) as history_key,
        lists.context_key,
        lists.rank,
        case when variants.kind = 'top_slots' then {{ log_weight('lists.rank') }} else 1 end as emphasis,
        cast(null as integer) as slice_segment_key
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }} as lists
    inner join variants
        on lists.view_key = variants.parent_key and variants.kind not in ('reversed_scores', 'users_without_history')
    inner join {{ ref('bias_audit', 'int_audit__readings') }} as readings
        on {{ same(['experiment_key', 'kind', 'place'], 'variants', 'readings') }}
    left join own on lists.history_key = own.parent_key and {{ same(['kind', 'place'], 'variants', 'own') }}
    where
        (lists.is_among_first or readings.guards_a_pass)
        and not (lists.is_typo and readings.kind = 'unmatched_titles')

    union all
    select
        variants.view_key,
        lists.{{ user | join(', lists.') }},
        lists.history_key,
        lists.context_key,
        cast(row_number() over (
            partition by variants.view_key, lists.user_key, lists.served_at, lists.context_key
            order by lists.score is null asc, lists.rank desc
        ) as integer) as rank,
        1 as emphasis,
        null as slice_segment_key
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }} as lists
    inner join variants on lists.view_key = variants.parent_key and variants.kind = 'reversed_scores'

    {% for model, condition in [
        ('sampled_lists', 'cast(lists.served_at as date) = variants.served_on'),
        ('sampled_lists', 'variants.user_attribute_count = 2'),
        ('list_labels', same(['first_attribute', 'first_label'], 'lists', 'variants')
            ~ ' and lists.second_attribute is not distinct from variants.second_attribute'
            ~ ' and lists.second_label is not distinct from variants.second_label'),
    ] %}
        union all
        select
            variants.view_key,
            lists.{{ user | join(', lists.') }},
            lists.history_key,
            -- A day has the groups and cuts of its parent. A slice has no cuts, and groups of its own.
            case when variants.kind = 'day' then lists.context_key else 0 end as context_key,
            lists.rank,
            1 as emphasis,
            slice_segments.segment_key as slice_segment_key
        from {{ ref('bias_audit', 'int_audit__' ~ model) }} as lists
        inner join variants on lists.view_key = variants.parent_key and {{ condition }}
        left join slice_segments
            on
                lists.search_key = slice_segments.search_key
                and variants.user_attribute_count = slice_segments.user_attribute_count
    {% endfor %}

    union all
    select
        variants.view_key,
        lists.experiment_key,
        lists.user_key,
        null as served_at,
        lists.item_key,
        lists.experiment_key as history_key,
        0 as context_key,
        lists.rank,
        1 as emphasis,
        null as slice_segment_key
    from {{ ref('bias_audit', 'int_audit__popular_lists') }} as lists
    inner join variants on lists.experiment_key = variants.experiment_key and variants.kind = 'most_popular'
)

select
    view_key,
    {{ user | join(', ') }},
    history_key,
    context_key,
    coalesce(slice_segment_key, segment_key) as segment_key,
    audience_key,
    emphasis * amount as amount,
    is_audited
from ({{ slots_of('variant_lists') }}) as slots

-- People's own choices have no ranks, to be cut or weighed by.
union all
select
    variants.view_key,
    choices.experiment_key,
    choices.user_key,
    null as served_at,
    choices.item_key,
    choices.history_key,
    0 as context_key,
    members.segment_key,
    members.audience_key,
    choices.amount,
    true as is_audited
from {{ ref('bias_audit', 'int_audit__own_choices') }} as choices
inner join variants on choices.experiment_key = variants.experiment_key and variants.kind = 'own_choices'
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'choices', 'members') }}
where choices.is_latest
