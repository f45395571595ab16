{{ config(materialized='view') }}

-- The interactions that count in each window of history, with their keys.
{% set settings = audit_settings() %}
{% set experiments = settings.experiments.values() %}
{% set ends_at_lists = 'before_lists' in experiments | map(attribute='history') %}

with

windows as (
    select distinct
        window_key,
        history_start,
        period_start,
        before_lists_of
    from {{ ref('bias_audit', 'int_audit__experiments') }}
)

select
    windows.window_key,
    users.user_key,
    items.item_key,
    events.*
from {{ ref('bias_audit', 'stg_audit__interactions') }} as events
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on events.user_ref = users.chosen_ref
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on events.item_ref = items.chosen_ref
cross join windows
{% if ends_at_lists %}
    left join (
        select
            windows.window_key,
            lists.user_id,
            min(lists.served_at) as served_at
        from {{ ref('bias_audit', 'stg_audit__served_lists') }} as lists
        inner join windows on coalesce(lower(lists.experiment), windows.before_lists_of) = windows.before_lists_of
        group by windows.window_key, lists.user_id
    ) as first_lists on windows.window_key = first_lists.window_key and events.user_id = first_lists.user_id
{% endif %}
where
    {{ after_earliest('events.occurred_at', 'history_start', settings) }}
    {% if settings.cuts_histories %}
        and (windows.history_start is null or events.occurred_at > windows.history_start)
        and (windows.period_start is null or events.occurred_at <= windows.period_start)
    {% endif %}
    and ({{ 'first_lists.user_id is null or events.occurred_at < first_lists.served_at' if ends_at_lists else 'true' }})
