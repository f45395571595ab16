-- Lists with no held-out or later choices have a row with no figures.
select
    algorithms.experiment,
    algorithms.algorithm,
    cohorts.group_attribute,
    cohorts.user_group,
    {% for measure in ['ndcg', 'precision', 'recall'] %}
        {% for suffix, term in {'': '', '_ci_low': '- means.margin', '_ci_high': '+ means.margin'}.items() %}
            max(case when means.measure = '{{ measure }}' then means.score {{ term }} end)
                as {{ quoted_name(measure ~ suffix) }},
        {% endfor %}
    {% endfor %}
    coalesce(max(means.user_count), 0) as user_count
from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts on algorithms.experiment = cohorts.experiment
left join {{ ref('bias_audit', 'int_audit__score_estimates') }} as means
    on
        algorithms.view_key = means.view_key and {{ same(['group_attribute', 'user_group'], 'cohorts', 'means') }}
        and means.basis = 'own' and means.measure != 'miscalibration'
group by algorithms.experiment, algorithms.algorithm, cohorts.group_attribute, cohorts.user_group
