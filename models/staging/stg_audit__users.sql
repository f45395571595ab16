-- Each attribute as it was given, and as the label of a group: its band, or its commonest spelling.
{% set settings = audit_settings() %}

{{ with_labels(read_input('users', settings), 'user_id', 'attribute_', settings.attributes, settings.bands) }}
