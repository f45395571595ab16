"""DuckDB connections that honour the user's limits."""

import tempfile
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import reduce
from operator import and_
from pathlib import Path
from threading import Thread
from typing import Any

import duckdb

from .workspace import memory_budget, memory_limit, output_folder, thread_count, work_folder

_KEPT_BYTES = 128 * 2**20


def connection_options(spill: Path | None = None) -> dict[str, Any]:
    options: dict[str, Any] = {
        "threads": thread_count(),
        "temp_directory": str(spill or work_folder("spill")),
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    if limit := memory_limit():
        options["memory_limit"] = f"{limit}B"
    return options


def configure(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")


def scratch_connection(spill: Path | None = None) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config=connection_options(spill or output_folder() / ".spill"))
    configure(connection)
    return connection


def temporary_connection() -> duckdb.DuckDBPyConnection:
    """It writes in no output folder. DuckDB makes this one if it needs to spill, and removes it again."""
    return scratch_connection(Path(tempfile.gettempdir(), f"bias-audit-{uuid.uuid4().hex}"))


def set_aside(connection: duckdb.DuckDBPyConnection) -> None:
    """Moves most of a large database in memory to its temporary files, until a query needs it again."""
    [used] = first_row(connection, "select sum(memory_usage_bytes) from duckdb_memory()")
    if used > 2 * _KEPT_BYTES:
        with suppress(duckdb.OutOfMemoryException):  # There may be no room on the disk.
            connection.execute(f"set memory_limit = '{_KEPT_BYTES}B'")
        connection.execute(f"set memory_limit = '{memory_budget()}B'")


def interruptibly(connection: duckdb.DuckDBPyConnection, work: Callable[[], Any]) -> Any:
    """Waits outside DuckDB, which would finish its current scan before it passed Ctrl-C on."""
    job: Future = (
        Future()
    )  # Not a pool's, since Ctrl-C within submit() would leave the work running.

    def run() -> None:
        if job.set_running_or_notify_cancel():
            try:
                job.set_result(work())
            except BaseException as error:
                job.set_exception(error)

    try:
        Thread(target=run).start()
        return job.result()
    except KeyboardInterrupt:
        while not (job.cancel() or job.done()):  # A query that has not begun forgets an interrupt.
            connection.interrupt()
            wait([job], timeout=0.02)
        raise


def first_row(connection: duckdb.DuckDBPyConnection, sql: str) -> tuple[Any, ...]:
    """The first row, or an empty tuple."""
    rows = connection.execute(sql).fetchall()
    return rows[0] if rows else ()


def rows_where(relation: duckdb.DuckDBPyRelation, **values: object) -> duckdb.DuckDBPyRelation:
    tests = [
        duckdb.ColumnExpression(name) == duckdb.ConstantExpression(value)
        for name, value in values.items()
    ]
    return relation.filter(reduce(and_, tests)) if tests else relation
