-- One row per item and category, as it was given and as a label: its band, or its commonest spelling.
{% set settings = audit_settings() %}

{{ with_labels(read_input('items', settings), 'item_id', 'category_', settings.taxonomies, settings.item_bands) }}
