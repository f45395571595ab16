-- Both sides of a disparity cover the same users: those with audited slots and training rows.
with

shown as (
    select
        system_key,
        experiment,
        fold,
        user_key,
        count(*) as slot_total,
        greatest(count(distinct served_at), 1) as list_count
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where is_audited
    group by system_key, experiment, fold, user_key
),

held_out as (
    select
        experiment,
        fold,
        user_key,
        count(*) as pair_count
    from {{ ref('bias_audit', 'int_audit__held_out') }}
    group by experiment, fold, user_key
)

select
    shown.system_key,
    shown.experiment,
    members.experiment_key,
    shown.fold,
    shown.user_key,
    members.segment_key,
    members.interaction_count - coalesce(held_out.pair_count, 0) as input_total,
    shown.slot_total,
    shown.list_count
from shown
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on shown.experiment = members.experiment and shown.user_key = members.user_key
left join held_out
    on
        shown.experiment = held_out.experiment and shown.fold = held_out.fold
        and shown.user_key = held_out.user_key
where members.interaction_count > coalesce(held_out.pair_count, 0)
