-- What was shown to users whom the audit cannot judge, for want of a history in the experiment.
with

slots as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        served.experiment_key,
        served.user_key,
        served.item_key
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on served.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on served.experiment_key = experiments.experiment_key
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
    where served.rank <= experiments.list_length and members.user_key is null
),

totals as (
    select
        experiment,
        algorithm,
        count(distinct user_key) as user_count,
        count(*) as slot_count
    from slots
    group by experiment, algorithm
)

select
    totals.experiment,
    totals.algorithm,
    weights.category,
    totals.user_count,
    totals.slot_count,
    {{ ratio('sum(weights.weight)', 'totals.slot_count') }} as output_preference_ratio
from slots
inner join totals on {{ same(['experiment', 'algorithm'], 'slots', 'totals') }}
{{ join_categories('slots') }}
group by totals.experiment, totals.algorithm, weights.category, totals.user_count, totals.slot_count
