-- One row per list slot of a cohort's member, trained or served, and how much it counts.
with

systems as (select * from {{ ref('bias_audit', 'int_audit__systems') }}),

lists as (
    {{ trained('lists') }}
),

fits as (
    {{ trained('fits') }}
),

slots as (
    select
        systems.system_key,
        systems.experiment_key,
        cast(fits.fold as integer) as fold,
        lists.served_at,
        users.user_key,
        items.item_key,
        cast(lists.rank as integer) as rank,
        lists.score,
        fits.seed
    from lists
    inner join fits on lists.path = fits.lists_path
    inner join systems on {{ same(['experiment', 'algorithm', 'role', 'variant'], 'fits', 'systems') }}
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on lists.user_id = users.user_id
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on lists.item_id = items.item_id

    union all

    select
        systems.system_key,
        systems.experiment_key,
        served.fold,
        served.served_at,
        served.user_key,
        served.item_key,
        served.rank,
        served.score,
        cast(null as bigint) as seed
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join systems on {{ same(['experiment_key', 'served_key'], 'served', 'systems') }}
)

-- Lists are cut first. Only then do items outside the experiment's categories leave the ratios.
select
    slots.*,
    members.segment_key,
    {{ slot_amount('experiments', 'slots.rank') }} as amount,
    items.item_key is not null as is_audited
from slots
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on slots.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'slots', 'members') }}
left join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on {{ same(['experiment_key', 'item_key'], 'slots', 'items') }} and items.is_first_row
where slots.rank <= experiments.list_length
