-- The last word on each cell before this run, whichever earlier run it came from.
{% set cell = 'experiment, algorithm, group_attribute, user_group, category' %}
{% set labels = ['algorithm', 'user_group', 'category'] %}

with

-- A label's commonest spelling can change between runs, and it is still the same cell.
spellings as (
    select
        {% for label in labels %}
            min({{ label }}) as {{ label }},
        {% endfor %}
        experiment,
        group_attribute
    from {{ ref('bias_audit', 'bias_disparity') }}
    group by experiment, group_attribute, lower(algorithm), lower(user_group), lower(category)
    having count(*) = 1
),

earlier as (
    select
        {% for name in stored_columns('audit_history') if name not in labels %}
            history.{{ name }},
        {% endfor %}
        {% for label in labels %}
            coalesce(spellings.{{ label }}, history.{{ label }}) as {{ label }},
        {% endfor %}
        {{ measure_of('history') }} = {{ measure_of('experiments') }} as is_same_measure,
        spellings.algorithm != history.algorithm as is_respelt,
        -- A backfill looks to the period before its own, and the next night looks past the backfill.
        dense_rank() over (
            partition by history.experiment
            order by
                case when experiments.period_end is not null then history.period_end end desc nulls last,
                history.run_at desc
        ) as run_age
    from {{ ref('bias_audit', 'audit_history') }} as history
    inner join {{ ref('bias_audit', 'audit_runs') }} as runs on history.run_id = runs.run_id
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on history.experiment = experiments.experiment
    left join spellings
        on
            {{ same(['experiment', 'group_attribute'], 'history', 'spellings') }}
            {% for label in labels %}
                and lower(history.{{ label }}) = lower(spellings.{{ label }})
            {% endfor %}
    where coalesce(history.period_end <= experiments.period_end, true)
),

aged as (
    select
        *,
        row_number() over (partition by {{ cell }} order by run_age, is_respelt) as cell_age,
        row_number() over (
            partition by {{ cell }}, finding_status in ('new', 'worsened') order by run_age, is_respelt
        ) = 1 and finding_status in ('new', 'worsened') as is_last_alert
    from earlier
)

select
    latest.*,
    latest.run_age = 1 as is_from_previous_run,
    coalesce(latest.finding_status != 'resolved', false) as is_open,
    alert.excess_ci_low as alert_ci_low,
    alert.excess_ci_high as alert_ci_high,
    alert.output_preference_ratio as alert_output_ratio
from aged as latest
left join aged as alert on {{ same_mart_cell('latest', 'alert') }} and alert.is_last_alert and alert.is_same_measure
where latest.cell_age = 1
