-- An interaction is a distinct user and item, with its first time and its latest rating.
{% set settings = audit_settings() %}
{% set experiments = settings.experiments.values() %}

with

histories as (
    select distinct
        history_key,
        history_start,
        period_start
    from {{ ref('bias_audit', 'stg_audit__experiments') }}
)

select
    histories.history_key,
    users.user_key,
    items.item_key,
    -- This is the largest table, so a column that no setting reads is left empty.
    {% if settings.algorithms or experiments | rejectattr('min_rating', 'none') | list %}
        {{ latest_rating('events.rating', 'events.occurred_at') }} as rating,
    {% else %}
        {{ as_float('null') }} as rating,
    {% endif %}
    {% if experiments | selectattr('split.method', '==', 'temporal') | list %}
        min(events.occurred_at) as occurred_at,
    {% else %}
        cast(null as timestamp) as occurred_at,
    {% endif %}
    count(*) as event_count
from {{ ref('bias_audit', 'input_audit__interactions') }} as events
inner join {{ ref('bias_audit', 'stg_audit__users') }} as users
    on events.user_id = users.user_id
inner join {{ ref('bias_audit', 'stg_audit__items') }} as items
    on events.item_id = items.item_id
cross join histories
{% if experiments | selectattr('window') | list %}
    where
        histories.period_start is null
        or (
            events.occurred_at > histories.history_start
            and events.occurred_at <= histories.period_start
        )
{% endif %}
group by histories.history_key, users.user_key, items.item_key
{{ stored_in_order_of('users.user_key') }}
