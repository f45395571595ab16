-- One row per item and category, as it was given and under its commonest spelling.
{% set settings = audit_settings() %}

with

given as (
    {{ read_input('items', settings) }}
)

select
    {% for _ in settings.taxonomies %}
        labels_{{ loop.index }}.label as label_{{ loop.index }},
    {% endfor %}
    given.*
from given
{% for _ in settings.taxonomies %}
    left join (
        {{ commonest_spellings('given', 'category_' ~ loop.index, 'count(distinct item_id)') }}
    ) as labels_{{ loop.index }} on given.category_{{ loop.index }} = labels_{{ loop.index }}.spelling
{% endfor %}
