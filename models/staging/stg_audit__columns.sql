-- The attributes that are no column of users, and the other columns that are searched for splits. The models that
-- read them are written from these rows.
{{ literal_rows(
    {'name': 'text', 'given_name': 'text', 'input_name': 'text', 'is_attribute': 'flag', 'place': 'whole'},
    find_columns(audit_settings())
) }}
