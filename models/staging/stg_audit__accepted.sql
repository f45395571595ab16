-- The entries of audit_policy.accepted and of accepted.yml.
{% set rows, keys = [], of_a_group() + ['category'] %}
{% for entry in audit_settings().policy.accepted + stored_state().get('accepted', []) %}
    {% set last = audit_checks()[entry.check].one_for_each if entry.check else none %}
    {% for key in (keys[keys.index(last) + 1:] + ['share_change'] if last else []) if key in entry %}
        {% do exceptions.raise_compiler_error(
            'An acceptance of the check ' ~ entry.check ~ ' has the key ' ~ key ~ ', which does not apply to it. Remove '
            ~ key ~ ' from the entry, or remove check to accept findings.'
        ) %}
    {% endfor %}
    {% do rows.append(dict(
        entry, entry_key=loop.index, check_name=entry.get('check'), lacks_a_size=lacks_a_size(entry),
        reason_json=tojson(entry.reason), expires_text=entry.expires
    )) %}
{% endfor %}

{{ literal_rows(
    {
        'entry_key': 'whole', 'experiment': 'text', 'algorithm': 'text', 'group_attribute': 'text',
        'user_group': 'text', 'category': 'text', 'excess': 'number', 'share_change': 'number', 'reason': 'text',
        'expires': 'time', 'check_name': 'text', 'lacks_a_size': 'flag', 'reason_json': 'text', 'expires_text': 'text',
    },
    rows
) }}
