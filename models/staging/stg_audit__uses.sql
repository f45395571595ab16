-- What each column of each input is taken for. `inferred_as` is set where its values decided that.
{{ literal_rows(
    {'input_name': 'text', 'given_name': 'text', 'used_as': 'text', 'inferred_as': 'text'},
    column_uses(audit_settings())
) }}
