-- One row per user with interactions or lists.
{% set numbers = range(1, audit_settings().attributes | length + 1) %}

with

mentions as (
    select distinct
        user_id,
        true as has_interactions
    from {{ ref('bias_audit', 'stg_audit__interactions') }}
    union all
    select distinct
        user_id,
        false as has_interactions
    from {{ ref('bias_audit', 'stg_audit__served_lists') }}
),

described as (
    select
        mentions.user_id,
        {% for number in numbers %}
            coalesce(max(stated.label_{{ number }}), '(unknown)') as label_{{ number }},
        {% endfor %}
        bool_or(mentions.has_interactions) as has_interactions,
        bool_or(not mentions.has_interactions) as is_served,
        count(stated.user_id) > 0 as is_described
    from mentions
    left join {{ ref('bias_audit', 'stg_audit__users') }} as stated on mentions.user_id = stated.user_id
    where mentions.user_id is not null
    group by mentions.user_id
)

select
    *,
    -- Integer keys keep the large tables small. They change between builds and are never published.
    cast(row_number() over (order by user_id) as integer) as user_key,
    -- A segment is the users who share every attribute. Each group is a set of segments.
    {% if numbers %}
        cast(dense_rank() over (order by label_{{ numbers | join(', label_') }}) as integer) as segment_key,
    {% else %}
        1 as segment_key,
    {% endif %}
    {{ tie_ticket("'user:' || user_id") }} as tie_ticket
from described
