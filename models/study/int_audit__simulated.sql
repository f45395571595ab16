-- What each round of the feedback loop showed and added to histories, weighed as real rows are. Only the
-- feedback tables read this.
with

fits as (
    {{ trained('fits') }}
),

slots as (
    {{ trained('feedback') }}
),

weighted as (
    select
        fits.experiment,
        experiments.experiment_key,
        experiments.user_weight,
        fits.algorithm,
        fits.repeat_number,
        fits.round,
        members.user_key,
        members.segment_key,
        items.item_key,
        slots.rank,
        {{ slot_amount('experiments', 'slots.rank') }} as amount,
        -- An accepted item counts as much as the user's average choice.
        case when slots.is_accepted then members.n / members.pair_count else 0 end as accepted_amount
    from slots
    inner join fits on slots.path = fits.feedback_path
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on fits.experiment = experiments.experiment
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on slots.user_id = users.user_id
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_id = items.item_id
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on experiments.experiment_key = members.experiment_key and users.user_key = members.user_key
),

scaled as (
    select
        experiment, experiment_key, algorithm, repeat_number, round, segment_key, item_key,
        rank, accepted_amount,
        {% if 'equal' in audit_settings().experiments.values() | map(attribute='user_weight') %}
            amount / nullif(case
                when user_weight = 'equal'
                    then sum(amount) over (partition by experiment_key, algorithm, repeat_number, round, user_key)
                else 1
            end, 0) as amount
        {% else %}
            amount
        {% endif %}
    from weighted
)

select
    experiment,
    experiment_key,
    algorithm,
    repeat_number,
    round,
    segment_key,
    item_key,
    {{ count_if('rank = 1') }} as list_count,
    sum(accepted_amount) as accepted,
    sum(amount) as shown
from scaled
group by experiment, experiment_key, algorithm, repeat_number, round, segment_key, item_key
