{{ config(materialized='view') }}

{{ literal_rows(
    {
        'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text', 'user_group': 'text',
        'category': 'text', 'reason': 'text', 'expires': 'time',
    },
    audit_settings().policy.accepted
) }}
