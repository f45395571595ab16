-- A pair is a distinct user and item, with its first time and its latest rating.
{% set settings = audit_settings() %}
{% set columns = settings.pair_columns %}

select
    events.window_key,
    events.user_key,
    events.item_key,
    -- This is the largest table, so a column that no setting reads is left out.
    {% if 'rating' in columns %}
        {{ latest_rating('events.rating', 'events.occurred_at') }} as rating,
    {% endif %}
    {% if 'occurred_at' in columns %}
        min(events.occurred_at) as occurred_at,
    {% endif %}
    {% if 'last_occurred_at' in columns %}
        max(events.occurred_at) as last_occurred_at,
    {% endif %}
    {% if 'weight' in columns %}
        sum(events.weight) as weight,
    {% endif %}
    count(*) as event_count
from {{ ref('bias_audit', 'int_audit__events') }} as events
{% if settings.draws_first %}
    inner join (
        select distinct draws.user_key from {{ ref('bias_audit', 'int_audit__draws') }} as draws
        where draws.is_drawn
    ) as drawn on events.user_key = drawn.user_key
{% endif %}
group by events.window_key, events.user_key, events.item_key
{{ stored_in_order_of('events.user_key') }}
