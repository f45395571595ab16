-- Each attribute as it was given, and as the label of a group: its band, or its commonest spelling.
{% set settings = audit_settings() %}
{% set bands = settings.bands %}

with

given as (
    {{ read_input('users', settings) }}
),

{% for attribute in settings.attributes %}
    labels_{{ loop.index }} as (
        {{ commonest_spellings('given', 'attribute_' ~ loop.index, 'count(distinct user_id)') }}
    ),
{% endfor %}

users as (select * from given)

select
    {% for attribute in settings.attributes %}
        {% set column = 'users.attribute_' ~ loop.index %}
        {{ band_label(column, bands[attribute]) if attribute in bands else 'labels_%d.label' % loop.index }}
            as label_{{ loop.index }},
    {% endfor %}
    users.*
from users
{% for attribute in settings.attributes %}
    {% if attribute not in bands %}
        left join labels_{{ loop.index }} on users.attribute_{{ loop.index }} = labels_{{ loop.index }}.spelling
    {% endif %}
{% endfor %}
