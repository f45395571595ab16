audit_inputs:
  interactions:
    path: examples/own_data/interactions.csv
    columns: {user_id: customer, item_id: book, rating: stars}
  users:
    path: examples/own_data/users.csv
    columns: {user_id: customer}
    bands: {age: [30]}
  items:
    path: examples/own_data/items.csv
    columns: {item_id: book, category: genres}
    category_separator: "|"
  served_lists:
    path: examples/own_data/served_lists.csv
    columns: {user_id: customer, item_id: book}
audit_experiments:
  books: {groups: [plan, age], list_length: 2}
