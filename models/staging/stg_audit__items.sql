-- One row per item and category, as it was given and under its commonest spelling.
{% set settings = audit_settings() %}

with

given as (
    {{ read_input('items', settings) }}
),

{% for _ in settings.taxonomies %}
    labels_{{ loop.index }} as (
        {{ commonest_spellings('given', 'category_' ~ loop.index, 'count(distinct item_id)') }}
    ),
{% endfor %}

items as (select * from given)

select
    {% for _ in settings.taxonomies %}
        labels_{{ loop.index }}.label as label_{{ loop.index }},
    {% endfor %}
    items.*
from items
{% for _ in settings.taxonomies %}
    left join labels_{{ loop.index }} on items.category_{{ loop.index }} = labels_{{ loop.index }}.spelling
{% endfor %}
