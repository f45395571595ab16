-- The items that are not the same to everyone: those that are an audience's own, and those that it could not have
-- been shown, since they are in a category that was closed to it.
{% set settings = audit_settings() %}

with

weights as (select * from {{ ref('bias_audit', 'int_audit__catalog') }}),

audiences as (
    select distinct
        experiment,
        experiment_key,
        audience_key,
        own_label,
        entries
    from {{ ref('bias_audit', 'int_audit__audiences') }}
),

out_of_stock as (
    select
        weights.experiment_key,
        weights.category_key
    from weights
    inner join {{ ref('bias_audit', 'int_audit__item_dates') }} as dates
        on {{ same(['experiment_key', 'item_key'], 'weights', 'dates') }}
    where not dates.is_available and not weights.is_by_user
    group by weights.experiment_key, weights.category_key
    having count(*) = max(weights.category_item_count)
),

closed as (
    select
        audiences.audience_key,
        weights.category_key
    from ({{ unavailable_rows(settings) }}) as stated
    inner join audiences
        on
            stated.experiment = audiences.experiment
            and substring(audiences.entries, cast(stated.entry_number as integer), 1) = '1'
    inner join weights on stated.experiment = weights.experiment and stated.folded_category = lower(weights.category)
    where weights.is_first_item

    union all
    select
        audiences.audience_key,
        out_of_stock.category_key
    from out_of_stock
    inner join audiences on out_of_stock.experiment_key = audiences.experiment_key
)

select distinct
    closed.audience_key,
    weights.item_key,
    false as is_own
from closed
inner join weights on closed.category_key = weights.category_key

{% for name, experiment in settings.experiments.items() if experiment.own_column %}
    union all
    select distinct
        audiences.audience_key,
        items.item_key,
        true as is_own
    from {{ ref('bias_audit', 'stg_audit__items') }} as stated
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on stated.item_id = items.item_id
    inner join audiences on lower({{ item_label('stated', experiment, settings) }}) = audiences.own_label
    where audiences.experiment = {{ text_literal(name) }}
{% endfor %}
