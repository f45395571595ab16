"""Copies the group-level tables of Spark or PostgreSQL to this machine, to be published."""

from typing import Any

import duckdb
import pyarrow as pa

from ..sql_text import identifier


def copy_table(adapter: Any, node: Any, local: duckdb.DuckDBPyConnection) -> None:
    types = {name: column.data_type for name, column in node.columns.items()}
    # Times travel as text, since PySpark would shift them into this machine's time zone.
    text = "string" if adapter.type() == "spark" else "text"
    selected = (
        f"cast({name} as {text})" if kind == "timestamp" else adapter.quote(name)
        for name, kind in types.items()
    )
    rows = adapter.add_query(f"select {', '.join(selected)} from {node.relation_name}")[
        1
    ].fetchall()
    local.register(
        "fetched", pa.table({name: [row[i] for row in rows] for i, name in enumerate(types)})
    )
    casts = (
        f"cast({identifier(name)} as {kind}) as {identifier(name)}" for name, kind in types.items()
    )
    local.execute(f"create table {node.name} as select {', '.join(casts)} from fetched")
