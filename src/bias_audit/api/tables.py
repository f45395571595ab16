"""The database behind a result. It serves one caller at a time, and holds no threads in between."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from ..database import temporary_connection
from ..errors import AuditError
from ..inprocess.warehouse import Warehouse
from ..publishing.history import OPTIONAL, THIS_RUN, reading
from ..reports.read.data import Marts
from ..sql_text import identifier
from ..workspace import thread_count

RECORDED_AT_ONCE = [name for name in THIS_RUN if name != OPTIONAL]
# DuckDB 2 has a second pool of threads.
_AT_REST, _AWAKE = (
    ("set threads = 1", "set threads = {}")
    if duckdb.__version__.startswith("1.")
    else ("set threads = 1; set async_threads = 0", "set threads = {}; reset async_threads")
)


class Tables:
    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        names: list[str],
        build: Callable[[str], None] = lambda name: None,
        file: Path | None = None,
    ) -> None:
        self.connection, self.names, self._build, self._file = connection, names, build, file
        self._lock = threading.RLock()
        connection.execute(_AT_REST)
        # The models and their macros refer to each other, so Python alone would free the memory late.
        weakref.finalize(self, connection.close)

    @classmethod
    def of(cls, warehouse: Warehouse) -> "Tables":
        @cache
        def build(name: str) -> None:
            warehouse.build(name)
            if name == OPTIONAL:
                record_run(warehouse, [name])

        return cls(warehouse.connection, warehouse.project.public_tables(), build)

    @property
    def marts(self) -> Marts:
        return Marts(self.relation)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._lock, reading(self._file) if self._file else nullcontext(), plain_errors():
            try:
                self.connection.execute(_AWAKE.format(thread_count()))
                yield
            finally:
                with suppress(duckdb.Error):  # It would hide the error that broke the database.
                    self.connection.execute(_AT_REST)

    def relation(self, name: str) -> duckdb.DuckDBPyRelation:
        self._build(name)
        return self.connection.table(name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot finish what is left to compute, so it gets every table."""
        with self.in_use():
            return _restored, ({name: self.relation(name).to_arrow_table() for name in self.names},)


def record_run(warehouse: Warehouse, names: list[str] = RECORDED_AT_ONCE) -> None:
    """A call's history holds its one run."""
    for name in names:
        this_run = THIS_RUN[name]
        columns = ", ".join(warehouse.table(name).columns)
        warehouse.build(this_run)
        warehouse.connection.execute(f"insert into {name} select {columns} from {this_run}")


def _restored(tables: dict[str, Any]) -> Tables:
    connection = temporary_connection()
    for name, rows in tables.items():
        connection.from_arrow(rows).create(identifier(name))
    return Tables(connection, list(tables))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.InterruptException, RuntimeError) as error:
        if "interrupted" not in str(error).lower():  # This is how DuckDB passes Ctrl-C on.
            raise
        raise KeyboardInterrupt from None
    except duckdb.OutOfMemoryException as error:
        raise AuditError(
            f"{str(error).splitlines()[0]}. Allow more with BIAS_AUDIT_MEMORY."
        ) from None
