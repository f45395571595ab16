{{ config(materialized='view') }}

select
    systems.experiment,
    systems.algorithm,
    {% for measure in ['ndcg', 'precision', 'recall', 'miscalibration'] %}
        avg(case when scores.measure = '{{ measure }}' then scores.score end) as {{ quoted_name(measure) }},
    {% endfor %}
    users.user_id
from {{ ref('bias_audit', 'int_audit__user_scores') }} as scores
inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on scores.system_key = systems.system_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on scores.user_key = users.user_key
where systems.role = 'audited' and scores.basis = 'own'
group by systems.experiment, systems.algorithm, users.user_id
