with

systems as (select * from {{ ref('bias_audit', 'int_audit__systems') }}),

fitted as (
    select
        systems.system_key,
        systems.experiment,
        cast(fits.fold as integer) as fold,
        lists.served_at,
        users.user_key,
        users.segment_key,
        items.item_key,
        cast(lists.rank as integer) as rank,
        lists.score
    from {{ ref('bias_audit', 'int_audit__fitted_lists') }} as lists
    inner join {{ ref('bias_audit', 'int_audit__fits') }} as fits on lists.path = fits.lists_path
    inner join systems
        on
            fits.experiment = systems.experiment and fits.algorithm = systems.algorithm
            and fits.role = systems.role and fits.variant = systems.variant
    inner join {{ ref('bias_audit', 'stg_audit__users') }} as users on lists.user_id = users.user_id
    inner join {{ ref('bias_audit', 'stg_audit__items') }} as items on lists.item_id = items.item_id
),

served as (
    select
        systems.system_key,
        systems.experiment,
        lists.fold,
        lists.served_at,
        lists.user_key,
        lists.segment_key,
        lists.item_key,
        lists.rank,
        lists.score
    from {{ ref('bias_audit', 'int_audit__served_candidates') }} as lists
    inner join systems
        on lists.experiment = systems.experiment and lists.served_key = systems.served_key
),

slots as (
    select * from fitted
    union all
    select * from served
)

-- Lists are cut first. Only then do items outside the experiment's categories leave the ratios.
select
    slots.*,
    items.item_key is not null as is_audited
from slots
inner join {{ ref('bias_audit', 'stg_audit__experiments') }} as experiments
    on slots.experiment = experiments.experiment
left join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on slots.experiment = items.experiment and slots.item_key = items.item_key
where slots.rank <= experiments.list_length
