-- The interactions of the first sampled users. The table of pairs is too large to keep ratings and times.

with

users as (
    select
        sampled.experiment_key,
        sampled.user_key,
        experiments.window_key,
        users.chosen_ref
    from {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on sampled.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on sampled.user_key = users.user_key
    where sampled.is_among_first
)

select
    users.experiment_key,
    users.user_key,
    events.item_key,
    events.rating,
    events.occurred_at,
    {% for column in searched_columns('interactions') %}
        coalesce({{ replace_pattern('events.' ~ column, '^(-?[0-9]+)[.]0+$', '\\1') }}, '') as {{ column }},
    {% endfor %}
    {{ 'events.weight' if 'weight' in audit_settings().pair_columns else as_float('null') }} as weight
from {{ ref('bias_audit', 'int_audit__events') }} as events
inner join users on {{ same(['window_key', 'user_key'], 'events', 'users') }}
inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on users.experiment_key = items.experiment_key and events.item_key = items.item_key and items.is_first_row
-- By the log's own ids, so that its other rows are passed over as they are read.
where events.user_ref in (select drawn.chosen_ref from users as drawn)
