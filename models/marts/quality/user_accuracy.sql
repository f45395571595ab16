{{ config(materialized='view') }}

select
    algorithms.experiment,
    algorithms.algorithm,
    {% for measure in ['ndcg', 'precision', 'recall', 'miscalibration'] %}
        avg(case when scores.measure = '{{ measure }}' then scores.score end) as {{ quoted_name(measure) }},
    {% endfor %}
    users.user_id
from {{ ref('bias_audit', 'int_audit__user_scores') }} as scores
inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on scores.view_key = algorithms.view_key
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on scores.user_key = users.user_key
where scores.basis = 'own' and scores.cut_key = 0
group by algorithms.experiment, algorithms.algorithm, users.user_id
