-- Each attribute as it was given, and as the label of a group: its band, or its commonest spelling.
{% set settings = audit_settings() %}
{% set bands = settings.inputs.get('users', {}).get('bands', {}) %}

with

given as (
    {{ read_input('users', settings) }}
)

select
    {% for attribute in settings.attributes %}
        {% set column = 'given.attribute_' ~ loop.index %}
        {{ band_label(column, bands[attribute]) if attribute in bands else 'labels_%d.label' % loop.index }}
            as label_{{ loop.index }},
    {% endfor %}
    given.*
from given
{% for attribute in settings.attributes %}
    {% if attribute not in bands %}
        left join (
            {{ commonest_spellings('given', 'attribute_' ~ loop.index, 'count(distinct user_id)') }}
        ) as labels_{{ loop.index }} on given.attribute_{{ loop.index }} = labels_{{ loop.index }}.spelling
    {% endif %}
{% endfor %}
