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
    {% if 'test_count' in columns %}
        {{ count_if('events.is_test') }} as test_count,
    {% endif %}
    count(*) as event_count
from {{ ref('bias_audit', 'int_audit__events') }} as events
{% if settings.draws_first %}
    -- By the log's own ids, so that its other rows are passed over as they are read.
    where events.user_ref in (
        select users.chosen_ref from {{ ref('bias_audit', 'int_audit__users') }} as users
        inner join {{ ref('bias_audit', 'int_audit__draws') }} as draws on users.user_key = draws.user_key
        where draws.is_drawn
    )
{% endif %}
group by events.window_key, events.user_key, events.item_key
{{ stored_in_order_of('events.user_key') }}
