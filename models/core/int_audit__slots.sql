-- One row per list slot of a cohort's member: how much it counts, and which history it is set against.
with

slots as (
    select
        view_key,
        experiment_key,
        history_key,
        user_key,
        served_at,
        context_key,
        rank,
        item_key,
        score,
        1 as emphasis,
        cast(null as integer) as segment_key
    from {{ ref('bias_audit', 'int_audit__served') }}
    where history_key is not null

    -- No rows, unless something is trained or held out.
    union all
    select
        *,
        1 as emphasis,
        cast(null as integer) as segment_key
    from {{ ref('bias_audit', 'int_audit__study_slots') }}

    union all
    select * from {{ ref('bias_audit', 'int_audit__side_slots') }}
)

-- Lists are shortened first. Only then do items outside the experiment's categories leave the ratios.
select
    slots.view_key + cuts.key_offset as view_key,
    slots.experiment_key,
    slots.history_key,
    slots.user_key,
    slots.served_at,
    slots.context_key,
    slots.rank,
    slots.item_key,
    slots.score,
    coalesce(slots.segment_key, members.segment_key) as segment_key,
    members.audience_key,
    slots.emphasis * {{ slot_amount('experiments', 'slots.rank') }} as amount,
    items.item_key is not null as is_audited
from slots
-- A slot counts in its view, and again in each cut of it that its list is in.
inner join {{ ref('bias_audit', 'int_audit__cuts') }} as cuts
    on slots.experiment_key = cuts.experiment_key and slots.context_key = cuts.context_key
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on slots.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on slots.experiment_key = members.experiment_key and slots.user_key = members.user_key
left join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on slots.experiment_key = items.experiment_key and slots.item_key = items.item_key and items.is_first_row
where slots.rank <= experiments.list_length
