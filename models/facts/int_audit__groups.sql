-- The groups that each segment of users belongs to, whether or not a cohort has such users.
{% set settings = audit_settings() %}

with

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

thirds as (
    {{ literal_rows({'third': 'whole', 'activity': 'text'}, [
        {'third': 0, 'activity': 'light'}, {'third': 1, 'activity': 'medium'}, {'third': 2, 'activity': 'heavy'},
    ][:3 if 'activity' in settings.attributes else 1]) }}
),

segments as (
    select distinct
        {% for attribute in settings.attributes %}
            {% if attribute == 'activity' %}
                -- The built-in attribute gives way to a column of that name.
                case
                    when max(case when users.label_{{ loop.index }} != '(unknown)' then 1 end) over () is null
                        then thirds.activity
                    else users.label_{{ loop.index }}
                end as label_{{ loop.index }},
            {% else %}
                users.label_{{ loop.index }},
            {% endif %}
        {% endfor %}
        cast(3 * users.segment_key + thirds.third as integer) as segment_key
    from users
    cross join thirds
)

{% for name, experiment in settings.experiments.items() %}
    {{ 'union all' if not loop.first }}
    {% for group in [[]] + experiment.groups %}
        {{ 'union all' if not loop.first }}
        select
            experiments.experiment,
            experiments.experiment_key,
            segments.segment_key,
            {{ text_literal(group | join('+') or 'all') }} as group_attribute,
            {{ label_columns(settings, group, 'segments') | join(" || '+' || ") or "'all'" }} as user_group
        from segments
        cross join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        where experiments.experiment = {{ text_literal(name) }}
    {% endfor %}
{% endfor %}
