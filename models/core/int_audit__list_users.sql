-- Who is audited, with their n choices and m slots: the users who have both, so that the two sides of a
-- disparity cover the same people. Fixed shares need no choices, and n is then null. One row per view, user
-- and history.
with

lists as (
    select
        view_key,
        experiment_key,
        history_key,
        user_key,
        segment_key,
        audience_key,
        count(*) as slot_count,
        sum(amount) as amount,
        sum(amount * amount) as squared_amount
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where is_audited
    group by view_key, experiment_key, history_key, user_key, segment_key, audience_key, served_at, context_key
),

shown as (
    select
        view_key,
        experiment_key,
        history_key,
        user_key,
        segment_key,
        audience_key,
        cast(sum(slot_count) as bigint) as slot_count,
        count(*) as list_count,
        sum(amount) as amount,
        sum(squared_amount) as squared_amount
    from lists
    group by view_key, experiment_key, history_key, user_key, segment_key, audience_key
),

chosen as (
    -- An experiment's whole history has the experiment's key.
    select
        experiment_key as history_key,
        user_key,
        n,
        effective_pair_count as effective_n
    from {{ ref('bias_audit', 'int_audit__members') }}

    -- Other histories are parts of that one.
    union all
    select
        history_key,
        user_key,
        sum(amount) as n,
        {{ effective_size('amount') }} as effective_n
    from (
        select * from {{ ref('bias_audit', 'int_audit__training_pairs') }}
        union all
        select * from {{ ref('bias_audit', 'int_audit__side_pairs') }}
    ) as parts
    group by history_key, user_key
),

audited as (
    select
        shown.*,
        case when experiments.yardstick = 'history' then chosen.n end as n,
        chosen.effective_n,
        views.replicate_count,
        views.splits_items,
        -- What the user's slots are multiplied by. A view that pools replicates shows their mean.
        case
            when experiments.user_weight = 'equal'
                then 1 / sum(shown.amount) over (partition by shown.view_key, shown.user_key)
            else {{ ratio(1, 'views.replicate_count') }}
        end as slot_scale
    from shown
    left join chosen on shown.history_key = chosen.history_key and shown.user_key = chosen.user_key
    inner join {{ ref('bias_audit', 'int_audit__views') }} as views on shown.view_key = views.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on shown.experiment_key = experiments.experiment_key
    where (chosen.n > 0 or experiments.yardstick != 'history') and shown.amount > 0
)

select
    view_key,
    experiment_key,
    history_key,
    user_key,
    segment_key,
    audience_key,
    n,
    effective_n,
    slot_scale * amount as m,
    slot_scale,
    splits_items,
    {{ ratio('slot_count', 'replicate_count') }} as slot_count,
    list_count,
    -- What one slot of each of the user's lists counts, added up.
    list_count * replicate_count * slot_scale * squared_amount / amount as list_amount
from audited
