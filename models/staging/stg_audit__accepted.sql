-- The entries of audit_policy.accepted and of accepted.yml.
{% set rows = [] %}
{% for entry in audit_settings().policy.accepted + stored_state().get('accepted', []) %}
    {% set unknown_keys = {
        'taste_slope': [], 'moved_share': [], 'unserved_group': [], 'recent_change': [], 'evidence': ['user_group'],
        'hidden_split': ['user_group'],
    }.get(entry.check, ['group_attribute', 'user_group']) + ['category', 'excess'] if entry.check else [] %}
    {% for key in unknown_keys if key in entry %}
        {% do exceptions.raise_compiler_error(
            'An acceptance of the check ' ~ entry.check ~ ' has the key ' ~ key ~ ', which does not apply to it. Remove '
            ~ key ~ ' from the entry, or remove check to accept findings.'
        ) %}
    {% endfor %}
    {% do rows.append(dict(
        entry, entry_key=loop.index, check_name=entry.get('check'), reason_json=tojson(entry.reason), expires_text=entry.expires
    )) %}
{% endfor %}

{{ literal_rows(
    {
        'entry_key': 'whole', 'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text',
        'user_group': 'text', 'category': 'text', 'excess': 'number', 'reason': 'text', 'expires': 'time',
        'check_name': 'text', 'reason_json': 'text', 'expires_text': 'text',
    },
    rows
) }}
