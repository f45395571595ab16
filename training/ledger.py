"""What training reads, and the ledger through which it tells the SQL what it made."""

SPLIT_COLUMNS = ("user_id", "item_id", "rating", "fold", "is_validation")

# DuckDB and Spark both know these names of types.
LEDGER_COLUMNS = {
    **dict.fromkeys(("experiment", "algorithm", "role", "variant", "base"), "string"),
    **dict.fromkeys(("is_chosen", "is_eligible", "was_trained"), "boolean"),
    **dict.fromkeys(("cache_key", "lists_path", "offsets_path"), "string"),
    **dict.fromkeys(("seconds", "strength"), "double"),
    "fold": "int",
}
