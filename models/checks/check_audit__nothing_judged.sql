-- No cell that the gate rests on has enough users. A gate on regressions rests on the comparisons alone.
with

judged as (
    select
        experiment,
        false as is_compared
    from {{ ref('bias_audit', 'bias_disparity') }}
    where verdict != 'too_few_users'

    {% if audit_settings().has_comparisons %}
        union all
        select
            experiment,
            true as is_compared
        from {{ ref('bias_audit', 'int_audit__comparisons') }}
        where verdict != 'too_few_users'
    {% endif %}
),

results as (
    select
        'nothing_judged' as check_name,
        experiments.experiment,
        case when count(judged.experiment) = 0 then 'raised' else 'clear' end as outcome
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    left join judged on {{ same(['experiment', 'is_compared'], 'experiments', 'judged') }}
    group by experiments.experiment
)

{{ check_rows('results', []) }}
