{{ config(materialized='view') }}

-- The history of those runs. A label's commonest spelling can change, and it is still the same cell.
{% set labels = ['algorithm', 'user_group', 'category'] %}

with

spellings as (
    select
        {% for label in labels %}
            min({{ label }}) as {{ label }},
        {% endfor %}
        experiment,
        group_attribute
    from {{ ref('bias_audit', 'bias_disparity') }}
    group by experiment, group_attribute, lower(algorithm), {{ label_key('user_group') }}, {{ label_key('category') }}
    having count(*) = 1
)

select
    {% for name in stored_columns('audit_history') if name not in labels %}
        history.{{ name }},
    {% endfor %}
    {% for label in labels %}
        coalesce(spellings.{{ label }}, history.{{ label }}) as {{ label }},
    {% endfor %}
    {% for label in labels %}
        spellings.{{ label }} != history.{{ label }}{{ ' or' if not loop.last }}
    {% endfor %}
        as is_respelt,
    runs.run_age,
    runs.sighting_age,
    runs.is_recent,
    runs.is_same_data,
    runs.has_same_settings,
    runs.is_same_measure
from {{ ref('bias_audit', 'audit_history') }} as history
inner join {{ ref('bias_audit', 'int_audit__earlier_runs') }} as runs
    on {{ same(['experiment', 'run_id'], 'history', 'runs') }}
left join spellings
    on
        {{ same(['experiment', 'group_attribute'], 'history', 'spellings') }}
        and lower(history.algorithm) = lower(spellings.algorithm)
        {% for label in labels[1:] %}
            and {{ label_key('history.' ~ label) }} = {{ label_key('spellings.' ~ label) }}
        {% endfor %}
