-- For each of the first sampled users, the items that most of them chose and that this one did not.
with

pairs as (
    select distinct
        experiment_key,
        user_key,
        item_key
    from {{ ref('bias_audit', 'int_audit__sampled_choices') }}
),

ranked as (
    select
        experiment_key,
        item_key,
        row_number() over (partition by experiment_key order by count(*) desc, item_key asc) as place
    from pairs
    group by experiment_key, item_key
),

chosen as (
    select
        pairs.*,
        ranked.place - row_number() over (partition by pairs.experiment_key, pairs.user_key order by ranked.place)
            as lacking_above
    from pairs
    inner join ranked on {{ same(['experiment_key', 'item_key'], 'pairs', 'ranked') }}
),

-- A list reaches one place further down for each chosen item that it must pass over.
depths as (
    select
        chosen.experiment_key,
        chosen.user_key,
        max(experiments.list_length) + {{ count_if('chosen.lacking_above < experiments.list_length') }} as last_place
    from chosen
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on chosen.experiment_key = experiments.experiment_key
    group by chosen.experiment_key, chosen.user_key
),

reached as (
    select * from ranked
    where place <= (select max(depths.last_place) from depths)
)

select
    depths.experiment_key,
    depths.user_key,
    reached.item_key,
    cast(row_number() over (partition by depths.experiment_key, depths.user_key order by reached.place) as integer)
        as rank
from depths
inner join reached on depths.experiment_key = reached.experiment_key and depths.last_place >= reached.place
left join pairs
    on {{ same(['experiment_key', 'user_key'], 'depths', 'pairs') }} and reached.item_key = pairs.item_key
where pairs.item_key is null
