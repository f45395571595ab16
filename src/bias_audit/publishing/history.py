"""Reads the published audit without ever waiting for, or blocking, those who have it open."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..sql_text import literal, parquet_scan
from ..workspace import output_folder, work_folder
from .migration import migrate

FORMAT_VERSION = 2
# The stored tables, and the models that hold this run's rows of each.
THIS_RUN = {
    "audit_runs": "int_audit__run",
    "audit_history": "int_audit__cell_history",
    "audit_check_history": "int_audit__check_history",
    "audit_story_history": "int_audit__story_history",
}
# It holds only the problems' ids, so an audit is whole without it.
OPTIONAL = "audit_story_history"
_IN_FORMAT_1 = ("audit_runs", "audit_history")


def open_published(path: Path) -> duckdb.DuckDBPyConnection:
    """With the tables and columns of this release, whichever stored it."""
    connection = _open_as_stored(path)
    with reading(path), ExitStack() as unless_opened:
        unless_opened.callback(connection.close)
        _require_known_format(connection, path)
        migrate(connection)
        unless_opened.pop_all()
    return connection


def _open_as_stored(path: Path) -> duckdb.DuckDBPyConnection:
    """Read-only. A program that holds the file for writing locks it, so then we read a copy."""
    connection = duckdb.connect()
    with reading(path), ExitStack() as unless_opened:
        unless_opened.callback(connection.close)
        try:
            connection.execute(
                f"attach {literal(path)} as audit (read_only, type duckdb); use audit"
            )
        except duckdb.Error:
            with tempfile.TemporaryDirectory() as folder:
                connection.execute(
                    f"attach {literal(shutil.copy(path, folder))} as copied (read_only, type duckdb); "
                    "attach ':memory:' as audit; copy from database copied to audit; detach copied; use audit"
                )
        connection.execute("set TimeZone = 'UTC'; select format_version from audit_runs limit 0")
        unless_opened.pop_all()
    return connection


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """DuckDB reads a block when it needs it, so damage may show long after the file was opened."""
    try:
        yield
    except (duckdb.Error, OSError) as error:
        raise AuditError(
            f"Cannot read the audit in {path} ({str(error).splitlines()[0]}). It is left as it is. "
            "If it is damaged, restore it from a backup, or move it away."
        ) from error


def _format(connection: duckdb.DuckDBPyConnection) -> int:
    [(found,)] = connection.execute("select max(format_version) from audit_runs").fetchall()
    return found or 1


def _stored(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Format 1 has no history of checks. The next build starts one, and changes no stored row."""
    present = {name for (name,) in connection.sql("show tables").fetchall()}
    names = _IN_FORMAT_1 if _format(connection) == 1 else THIS_RUN
    return [name for name in names if name != OPTIONAL or name in present]


def _require_known_format(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    if (found := _format(connection)) > FORMAT_VERSION:
        raise AuditError(
            f"{path} has history format {found}, from a newer bias-audit; this one reads up to "
            f"{FORMAT_VERSION}. Upgrade bias-audit, or set BIAS_AUDIT_DIR to another folder. "
            "The file is left as it is."
        )


def copy_history() -> dict[str, str]:
    """A select of a copy of each stored table; none before the first audit."""
    path = output_folder() / "audit.duckdb"
    exports = {table: output_folder() / "marts" / f"{table}.parquet" for table in THIS_RUN}
    if not any(file.exists() for file in (path, *exports.values())):
        return {}
    with _open_as_stored(path) if path.exists() else _open_exports(exports) as connection:
        _require_known_format(connection, path)
        copies = {
            table: work_folder("history") / f"{table}.parquet" for table in _stored(connection)
        }
        try:
            for table, copy in copies.items():
                connection.execute(f"copy {table} to {literal(copy)}")
        except duckdb.Error as error:
            raise AuditError(
                f"Cannot copy the history in {path}: {error}. It is left as it is."
            ) from error
    return {table: f"from {parquet_scan([copy])}" for table, copy in copies.items()}


def _open_exports(exports: dict[str, Path]) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    try:
        for table, file in exports.items():
            if (
                table in _IN_FORMAT_1
                or table in _stored(connection)
                or (table == OPTIONAL and file.exists())
            ):
                connection.execute(f"create table {table} as from {parquet_scan([file])}")
    except duckdb.Error as error:
        raise AuditError(
            f"audit.duckdb is missing from {output_folder()}, and the last copy of its history, {file}, "
            "cannot be read. Restore audit.duckdb, or move the whole folder away to start afresh."
        ) from error
    return connection


def published_path() -> Path:
    if not (path := output_folder() / "audit.duckdb").exists():
        raise AuditError(
            f"There is no audit at {path}. Run `bias-audit refresh`, or name the project."
        )
    return path
