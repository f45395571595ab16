"""The dbt-duckdb plugin: prepares the output folder, and lets the last hook publish."""

import gc
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from ..database import configure, connection_options
from ..errors import AuditError
from ..ingest.wholeness import require_inputs_unchanged
from ..terminal import show_progress
from ..workspace import output_folder
from .history import THIS_RUN
from .lock import lock_output_folder
from .state import mark_announced


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        # dbt makes thousands of objects for each node, and each full collection walks its whole manifest.
        gc.set_threshold(100_000)
        try:
            self._lock = lock_output_folder()
            self._options = connection_options()
        except (AuditError, OSError) as error:
            raise DbtRuntimeError(str(error)) from None

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        config.update({**self._options, **config})
        if Path(creds.path).resolve() == output_folder() / "warehouse.duckdb":
            _discard_if_damaged(Path(creds.path), config)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        configure(conn)
        self._connection = conn

    def store(self, target_config: Any) -> None:
        """Called by the last hook, which reads `lines` or `error` from the request afterwards."""
        from .publish import publish  # Plotting is slow to import.

        if (request := target_config.config).get("is_announced"):
            mark_announced()
            return
        relations = request["relations"]
        tables = {name: relations[name] for name in request["published"]}
        this_run = {name: f"from {relations[model]}" for name, model in THIS_RUN.items()}
        try:
            with self._connection.cursor() as cursor:
                require_inputs_unchanged(cursor, relations["stg_audit__files"])
                request["lines"] = publish(cursor, tables, this_run)
        except AuditError as error:
            request["error"] = str(error)


def _discard_if_damaged(path: Path, config: dict[str, Any]) -> None:
    """A kill or a full disk can leave the working file half made. It holds nothing unique."""
    try:
        duckdb.connect(path, config=config).close()
    except duckdb.Error as error:
        if "lock" in str(error).lower().split():
            raise DbtRuntimeError(
                f"Another program has {path} open. Close it, and query audit.duckdb instead."
            ) from None
        if not isinstance(error, duckdb.IOException | duckdb.SerializationException):
            raise
        show_progress(f"{path} is damaged, so it is being rebuilt.")
        path.unlink(missing_ok=True)
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
