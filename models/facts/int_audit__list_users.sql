-- Each audited user's n and m in each fold. Both sides of a disparity cover these same users: those
-- with audited slots and training rows.
{% set one_user = 'partition by system_key, user_key' %}

with

shown as (
    select
        system_key,
        experiment_key,
        fold,
        user_key,
        count(*) as slot_count,
        greatest(count(distinct served_at), 1) as list_count,
        sum(amount) as slot_amount,
        sum(amount * amount) as slot_squares
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where is_audited
    group by system_key, experiment_key, fold, user_key
),

held_out as (
    select
        experiment_key,
        fold,
        user_key,
        count(*) as pair_count,
        sum(amount) as amount
    from {{ ref('bias_audit', 'int_audit__held_out') }}
    where amount > 0
    group by experiment_key, fold, user_key
),

audited as (
    select
        shown.*,
        members.segment_key,
        members.chosen_total - coalesce(held_out.amount, 0) as chosen_total,
        case
            when experiments.user_weight = 'equal'
                then 1 / sum(shown.slot_amount) over (partition by shown.system_key, shown.user_key)
            else {{ ratio(1, 'coalesce(systems.seed_count, 1)') }}  -- b and m are means over the seeds.
        end as slot_scale,
        coalesce(systems.seed_count, 1) as seed_count
    from shown
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on shown.system_key = systems.system_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on shown.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'shown', 'members') }}
    left join held_out on {{ same(['experiment_key', 'fold', 'user_key'], 'shown', 'held_out') }}
    where members.counted_pair_count > coalesce(held_out.pair_count, 0) and shown.slot_amount > 0
)

select
    system_key,
    experiment_key,
    fold,
    user_key,
    segment_key,
    chosen_total,
    slot_scale * slot_amount as shown_total,
    slot_scale,
    -- The user's totals over all folds stand on each of their rows. Sums over users take the first.
    row_number() over ({{ one_user }} order by fold) = 1 as is_first_fold,
    sum(chosen_total) over ({{ one_user }}) as user_chosen_total,
    sum(slot_scale * slot_amount) over ({{ one_user }}) as user_shown_total,
    sum({{ ratio('slot_count', 'seed_count') }}) over ({{ one_user }}) as user_slot_count,
    sum(list_count) over ({{ one_user }}) as user_list_count,
    -- What one slot of each of the user's lists counts, added up.
    sum(list_count * seed_count * slot_scale * slot_squares / slot_amount) over ({{ one_user }}) as user_list_amount
from audited
