-- Where the categories are own and other, an item has the labels that make it a user's own.
{% set settings = audit_settings() %}

select
    weights.experiment,
    items.item_id,
    weights.category,
    {{ as_float('weights.weight') }} as weight
from {{ ref('bias_audit', 'int_audit__catalog') }} as weights
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on weights.item_key = items.item_key
where
    {{ 'true' if settings.rerankers else 'false' }} and not weights.is_by_user
    and (items.is_in_catalog or items.has_interactions)

{% for name, experiment in settings.experiments.items() if experiment.own_column and settings.rerankers %}
    union all
    select distinct
        {{ text_literal(name) }} as experiment,
        items.item_id,
        coalesce(lower({{ item_label('stated', experiment, settings) }}), '') as category,
        {{ as_float(1) }} as weight
    from {{ ref('bias_audit', 'int_audit__items') }} as items
    left join {{ ref('bias_audit', 'stg_audit__items') }} as stated on items.item_id = stated.item_id
    where items.is_in_catalog or items.has_interactions
{% endfor %}
