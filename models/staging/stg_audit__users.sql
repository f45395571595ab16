{% set attributes = audit_settings().attributes %}

with

active_users as (
    select distinct user_id
    from {{ ref('bias_audit', 'input_audit__interactions') }}
    where user_id is not null
),

described as (
    select
        {% for attribute in attributes %}
            coalesce(
                max(case when stated.attribute = {{ text_literal(attribute) }} then stated.label end),
                '(unknown)'
            ) as attribute_{{ loop.index }},
        {% endfor %}
        active_users.user_id
    from active_users
    left join {{ ref('bias_audit', 'stg_audit__user_attributes') }} as stated
        on active_users.user_id = stated.user_id
    group by active_users.user_id
)

select
    *,
    -- Integer keys keep the large tables small. They change between builds and are never published.
    cast(row_number() over (order by user_id) as integer) as user_key,
    -- A segment is the users who share every attribute. Each group is a set of segments.
    {% if attributes %}
        cast(dense_rank() over (
            order by attribute_{{ range(1, attributes | length + 1) | join(', attribute_') }}
        ) as integer) as segment_key
    {% else %}
        1 as segment_key
    {% endif %}
from described
