-- The groups that each segment of users belongs to.
{% set settings = audit_settings() %}

with

segments as (
    select distinct
        {% for attribute in settings.attributes %}
            users.attribute_{{ loop.index }},
        {% endfor %}
        members.experiment,
        members.experiment_key,
        members.segment_key
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
        on members.user_key = users.user_key
)

select
    experiment,
    experiment_key,
    segment_key,
    'all' as group_attribute,
    'all' as user_group
from segments
{% for name, experiment in settings.experiments.items() %}
    {% for group in experiment.groups %}
        union all
        select
            experiment,
            experiment_key,
            segment_key,
            {{ text_literal(group | join('+')) }} as group_attribute,
            {{ group_name(group) }} as user_group
        from segments
        where experiment = {{ text_literal(name) }}
    {% endfor %}
{% endfor %}
