-- Each segment of members, with its labels.
{% set settings = audit_settings() %}

with

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

examples as (
    select
        experiment_key,
        segment_key,
        activity,
        audience_key,
        min(user_key) as user_key
    from {{ ref('bias_audit', 'int_audit__members') }}
    group by experiment_key, segment_key, activity, audience_key
)

select
    {% for attribute in settings.attributes %}
        {% if attribute == 'activity' %}
            -- The built-in attribute gives way to a column of that name.
            case
                when (select count(*) from users where users.label_{{ loop.index }} != '(unknown)') = 0
                    then examples.activity
                else users.label_{{ loop.index }}
            end as label_{{ loop.index }},
        {% else %}
            users.label_{{ loop.index }},
        {% endif %}
    {% endfor %}
    experiments.experiment,
    examples.experiment_key,
    examples.audience_key,
    examples.segment_key
from examples
inner join users on examples.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on examples.experiment_key = experiments.experiment_key
