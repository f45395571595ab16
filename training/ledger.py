"""What training reads, and the ledger through which it tells the SQL what it made."""

from collections import defaultdict
from typing import Any

SPLIT_COLUMNS = ("user_id", "item_id", "rating", "fold", "is_validation", "occurred_at")

# DuckDB and Spark both know these names of types.
LEDGER_COLUMNS = {
    **dict.fromkeys(("experiment", "algorithm", "role", "variant", "base"), "string"),
    **dict.fromkeys(("is_chosen", "is_eligible", "was_trained"), "boolean"),
    **dict.fromkeys(
        ("cache_key", "lists_path", "offsets_path", "account_path", "feedback_path"), "string"
    ),
    **dict.fromkeys(("seconds", "strength"), "double"),
    **dict.fromkeys(("fold", "repeat_number", "round"), "int"),
    "seed": "bigint",
}


def seed_rows(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Where an audited system pools several seeds, each is also a system of its own."""
    audited = [row for row in rows if row["role"] == "audited"]
    seeds = defaultdict(set)
    for row in audited:
        seeds[row["experiment"], row["algorithm"]].add(row["seed"])
    return [
        {**row, "role": "seed", "variant": str(row["seed"]), "was_trained": False}
        for row in audited
        if len(seeds[row["experiment"], row["algorithm"]]) > 1
    ]
