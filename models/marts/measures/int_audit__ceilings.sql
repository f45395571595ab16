-- The ceilings that seem to be met, and would not be with the slots that were left out. Those of unknown items may hold
-- anything. What lies past list_length was not shown, and is only told.
with

ceilings as (
    select * from {{ ref('bias_audit', 'int_audit__item_categories') }}
    where yardstick = 'at_most'
),

slots as (
    select
        lists.*,
        coalesce(members.segment_key, outsiders.segment_key) as segment_key,
        lists.rank > experiments.list_length as is_cut,
        members.user_key is null or {{ slot_amount('experiments', 'lists.rank') }} = 0 as is_uncounted
    from ({{ all_lists() }}) as lists
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on lists.experiment_key = experiments.experiment_key
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'lists', 'members') }}
    left join {{ ref('bias_audit', 'int_audit__outsiders') }} as outsiders
        on {{ same(['experiment_key', 'user_key'], 'lists', 'outsiders') }}
    where lists.item_key in (select ceilings.item_key from ceilings)
),

held as (
    select
        {{ group_of('shown') }},
        weights.category,
        {{ count_if('not shown.is_cut and (shown.is_uncounted or weights.is_dropped)') }} as hidden_count,
        {{ count_if('shown.is_cut') }} as cut_count
    from ({{ in_each_cut('slots') }}) as shown
    {{ join_categories('shown', catalog='ceilings') }}
    {{ join_groups('shown', groups=ref('bias_audit', 'int_audit__served_groups')) }}
    group by {{ group_of('shown') }}, weights.category
),

counted as (
    select
        cells.view_key,
        cells.group_attribute,
        cells.user_group,
        cells.category,
        cells.expected_preference_ratio as ceiling_share,
        {{ ratio('coalesce(held.hidden_count, 0)', 'coalesce(algorithms.seed_count, 1)') }} as hidden_count,
        {{ ratio('coalesce(held.cut_count, 0)', 'coalesce(algorithms.seed_count, 1)') }} as cut_count,
        account.unknown_item_slot_count as unknown_count,
        account.cut_slot_count,
        cells.output_preference_ratio * (account.judged_slot_count + account.unknown_item_slot_count) as seen_count,
        {{ shown_slots('account') }} as shown_count
    from {{ ref('bias_audit', 'int_audit__cells') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__account') }} as account on {{ same_group('cells', 'account') }}
    left join held on {{ same_cell('cells', 'held') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where
        cells.yardstick = 'at_most' and cells.category_user_count >= settings.min_group_size
        and not {{ is_finding('cells', 'settings') }}
),

judged as (
    select
        *,
        (hidden_count + unknown_count) / shown_count as measured,
        hidden_count + unknown_count > 0
        and seen_count + hidden_count + unknown_count > ceiling_share * shown_count + 1e-6 as can_hide
    from counted
)

select * from judged
where can_hide or cut_count > ceiling_share * cut_slot_count + 1e-6
