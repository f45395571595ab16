{{ groups_by_dense_keys(22) }}

-- One row per user with interactions or lists. Lists from before every window do not count.
{% set settings = audit_settings() %}
{% set numbers = range(1, settings.attributes | length + 1) %}
{% set outside = attributes_outside_users() %}

with

chosen as (
    select user_ref from {{ ref('bias_audit', 'stg_audit__interactions') }}
    group by user_ref
),

served as (
    select user_ref from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    where {{ after_earliest('served_at', 'period_start', settings) }}
    group by user_ref
),

mentions as (
    select
        coalesce({{ as_text('chosen.user_ref') }}, {{ as_text('served.user_ref') }}) as user_id,
        chosen.user_ref as chosen_ref,
        served.user_ref as served_ref
    from chosen
    full outer join served on {{ as_text('chosen.user_ref') }} = {{ as_text('served.user_ref') }}
),

stated as (
    select
        {% for number in numbers %}
            max(label_{{ number }}) as label_{{ number }},
        {% endfor %}
        user_id
    from {{ ref('bias_audit', 'stg_audit__users') }}
    group by user_id
),

described as (
    select
        mentions.*,
        {% for attribute in settings.attributes %}
            coalesce(stated.label_{{ loop.index }}, {{ 'null' if attribute in outside else "'(unknown)'" }})
                as label_{{ loop.index }},
        {% endfor %}
        mentions.chosen_ref is not null as has_interactions,
        mentions.served_ref is not null as is_served,
        stated.user_id is not null as is_described
    from mentions
    left join stated on mentions.user_id = stated.user_id
    where mentions.chosen_ref is not null or mentions.served_ref is not null
)

select
    *,
    -- Integer keys keep the large tables small. They change between builds and are never published.
    cast(row_number() over (order by chosen_ref, served_ref) as integer) as user_key,
    -- The same for users who share every attribute.
    {% if numbers %}
        cast(dense_rank() over (order by label_{{ numbers | join(', label_') }}) as integer) as profile_key,
    {% else %}
        1 as profile_key,
    {% endif %}
    {{ tie_ticket("'user:' || user_id") }} as tie_ticket
from described
