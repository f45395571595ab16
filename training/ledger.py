"""What training reads, and the ledger through which it tells the SQL what it made."""

from typing import Any

import pyarrow as pa

SPLIT_COLUMNS = ("user_id", "item_id", "rating", "fold", "is_validation")

_SCHEMA = pa.schema(
    {
        "experiment": pa.string(),
        "algorithm": pa.string(),
        "role": pa.string(),
        "variant": pa.string(),
        "fold": pa.int32(),
        "is_chosen": pa.bool_(),
        "is_eligible": pa.bool_(),
        "was_trained": pa.bool_(),
        "seconds": pa.float64(),
        "cache_key": pa.string(),
        "base": pa.string(),
        "strength": pa.float64(),
        "lists_path": pa.string(),
        "offsets_path": pa.string(),
        "error": pa.string(),
    }
)


def ledger_table(rows: list[dict[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist(rows, _SCHEMA)
