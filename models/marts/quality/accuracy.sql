-- Lists without a fold have nothing held out, so their row has no figures.
select
    systems.experiment,
    systems.algorithm,
    cohorts.group_attribute,
    cohorts.user_group,
    {% for measure in ['ndcg', 'precision', 'recall'] %}
        {% for suffix, term in {'': '', '_ci_low': '- means.margin', '_ci_high': '+ means.margin'}.items() %}
            max(case when means.measure = '{{ measure }}' then means.score {{ term }} end)
                as {{ quoted_name(measure ~ suffix) }},
        {% endfor %}
    {% endfor %}
    coalesce(max(means.user_count), 0) as user_count
from {{ ref('bias_audit', 'int_audit__systems') }} as systems
inner join {{ ref('bias_audit', 'cohorts') }} as cohorts on systems.experiment = cohorts.experiment
left join {{ ref('bias_audit', 'int_audit__score_estimates') }} as means
    on
        systems.system_key = means.system_key and {{ same(['group_attribute', 'user_group'], 'cohorts', 'means') }}
        and means.basis = 'own' and means.measure != 'miscalibration'
where systems.role = 'audited'
group by systems.experiment, systems.algorithm, cohorts.group_attribute, cohorts.user_group
