"""What the dbt Python models share. Data crosses to SQL as tables, and a mistake as a row."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import duckdb

from .errors import AuditError
from .sql_text import identifier, literal, parquet_scan


class Step:
    def __init__(
        self, this: Any, connection: duckdb.DuckDBPyConnection, settings: duckdb.DuckDBPyRelation
    ) -> None:
        self.connection = connection
        self._schema = f"{identifier(this.database)}.{identifier(this.schema)}"
        [(text,)] = settings.select("settings_json").fetchall()
        self.settings: dict[str, Any] = json.loads(text)

    def run(
        self, work: Callable[..., list[dict[str, Any]]], columns: dict[str, str], *arguments: Any
    ) -> duckdb.DuckDBPyRelation:
        """The work's rows; or its error, which the model's hook raises without a traceback."""
        try:
            rows = work(self, *arguments)
        except (AuditError, OSError) as error:
            rows = [{"error": str(error)}]
        # These are a few rows, and Arrow would take longer to import than a small audit takes to run.
        given, types = (
            literal(json.dumps(rows)),
            literal(json.dumps([{**columns, "error": "string"}])),
        )
        return self.connection.sql(f"select unnest(from_json({given}, {types}), recursive := true)")

    def offer(self, name: str, select: str) -> None:
        """Leave a view beside the models, where the macro step_table() finds it."""
        self.connection.execute(
            f"create or replace view {self._schema}.audit_step_{name} as {select}"
        )

    def offered(self, table: str) -> duckdb.DuckDBPyRelation:
        return self.connection.sql(f"from {self._schema}.{table}")

    def offer_rows(self, name: str, rows: Any) -> None:
        """The same for an Arrow table, which is copied."""
        self.connection.register("audit_step_rows", rows)
        self.connection.execute(
            f"create or replace table {self._schema}.audit_step_{name} as from audit_step_rows"
        )
        self.connection.unregister("audit_step_rows")

    def offer_files(self, name: str, paths: Iterable[Path]) -> None:
        scan = parquet_scan(paths)
        self.offer(name, f"select *, filename as path from {scan}")
