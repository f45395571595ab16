-- The entries of audit_policy.accepted and of accepted.yml.
{% set rows = [] %}
{% for entry in audit_settings().policy.accepted + stored_state().get('accepted', []) %}
    {% do rows.append(dict(entry, entry_key=loop.index, reason_json=tojson(entry.reason), expires_text=entry.expires)) %}
{% endfor %}

{{ literal_rows(
    {
        'entry_key': 'whole', 'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text',
        'user_group': 'text', 'category': 'text', 'excess': 'number', 'reason': 'text', 'expires': 'time',
        'reason_json': 'text', 'expires_text': 'text',
    },
    rows
) }}
