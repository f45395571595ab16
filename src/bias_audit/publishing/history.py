"""Reads the published audit without ever waiting for, or blocking, those who have it open."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from ..errors import AuditError
from ..sql_text import literal
from ..workspace import output_folder, work_folder

FORMAT_VERSION = 1
STORED_TABLES = ("audit_runs", "audit_history")


@contextmanager
def open_published(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Read-only. A program that holds the file for writing locks it, so then we read a copy."""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        try:
            connection.execute(f"attach {literal(path)} as audit (read_only, type duckdb)")
        except duckdb.Error:
            copy = shutil.copy(path, folder)
            connection.execute(f"attach {literal(copy)} as audit (read_only, type duckdb)")
        connection.execute("use audit; set TimeZone = 'UTC'")
        yield connection


def export_history() -> pa.Table:
    """One row naming a Parquet copy of each stored table, or holding an error."""
    path, row = output_folder() / "audit.duckdb", {}
    try:
        if path.exists():
            row = _export(path)
    except AuditError as error:
        row = {"error": str(error)}
    except (duckdb.Error, OSError) as error:
        row = {
            "error": f"Cannot read the history in {path} ({str(error).splitlines()[0]}). It is left "
            "as it is. If it is damaged, restore it from a backup, or move it away."
        }
    names = [*(f"{table}_path" for table in STORED_TABLES), "error"]
    return pa.Table.from_pylist([row], pa.schema(dict.fromkeys(names, pa.string())))


def _export(path: Path) -> dict[str, str]:
    with open_published(path) as connection:
        [(found,)] = connection.execute("select max(format_version) from audit_runs").fetchall()
        if found and found > FORMAT_VERSION:
            raise AuditError(
                f"{path} has history format {found}, from a newer bias-audit; this one reads up to "
                f"{FORMAT_VERSION}. Upgrade bias-audit, or set BIAS_AUDIT_DIR to another folder. "
                "The file is left as it is."
            )
        copies = {table: work_folder("history") / f"{table}.parquet" for table in STORED_TABLES}
        for table, copy in copies.items():
            connection.execute(f"copy {table} to {literal(copy)}")
    return {f"{table}_path": str(copy) for table, copy in copies.items()}
