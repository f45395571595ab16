"""Writes everything beside the published files first, then moves each into place."""

import os
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..reports.charts.figure_cache import FigureCache
from ..reports.page.page import render_page
from ..reports.read.data import Audit, Marts
from ..reports.summary.formats import write_summaries
from ..reports.summary.summary import Summary
from ..sql_text import literal
from ..workspace import output_folder, work_folder
from .history import THIS_RUN
from .repairs import write_repairs
from .state import mark_unannounced

# Examples may be users' ids, so they are never exported.
_NOT_EXPORTED = {"input_problems"}


def publish(
    connection: duckdb.DuckDBPyConnection, tables: dict[str, str], more_history: dict[str, str]
) -> list[str]:
    """Publish these relations and their report. Returns lines that say where they are.

    `more_history` selects rows for the stored tables; those of runs that they lack are added.
    """
    output = output_folder()
    staged = output / "work" / "staged"
    try:
        shutil.rmtree(staged, ignore_errors=True)
        run_at = _stage(connection, tables, more_history, staged)
        # In this order, the copy of audit_runs never names a run that the copy of its history lacks.
        files = sorted(file for file in staged.rglob("*") if file.is_file())
        for file in files:
            with file.open("rb+") as opened:
                os.fsync(opened.fileno())
            (output / file.relative_to(staged)).parent.mkdir(parents=True, exist_ok=True)
        mark_unannounced(run_at)
        # A log left by someone who wrote to the old file must not be replayed onto the new one.
        (output / "audit.duckdb.wal").unlink(missing_ok=True)
        (staged / "audit.duckdb").replace(output / "audit.duckdb")  # This is the commit.
    except (OSError, duckdb.Error) as error:
        shutil.rmtree(staged, ignore_errors=True)
        raise AuditError(
            f"Could not publish to {output}: {str(error).splitlines()[0]}. "
            "The last good audit is unchanged."
        ) from error
    _move_the_rest([file.relative_to(staged) for file in files], staged, output)
    return [
        f"bias-audit: the report is {output / 'report' / 'index.html'}",
        f"bias-audit: the tables are in {output / 'audit.duckdb'}",
    ]


def _stage(
    connection: duckdb.DuckDBPyConnection,
    tables: dict[str, str],
    more_history: dict[str, str],
    staged: Path,
) -> datetime:
    figures, exports = work_folder("staged/report"), work_folder("staged/marts")
    # DuckDB 2 files open in 1.x clients only if that is asked for at creation.
    target = literal(staged / "audit.duckdb")
    connection.execute(f"attach {target} as next_audit (storage_version 'v1.2.0')")
    try:
        for name, relation in tables.items():
            connection.execute(f"create table next_audit.main.{name} as from {relation}")
        marts = Marts(lambda name: connection.sql(f"from next_audit.main.{name}"))
        # A run that was cut short may have left history without a row of its own.
        known = "(select run_id from next_audit.main.audit_runs)"
        for name in THIS_RUN:
            connection.execute(f"delete from next_audit.main.{name} where run_id not in {known}")
        for name in sorted(more_history, key=lambda name: name == "audit_runs"):
            rows = f"select {', '.join(marts[name].columns)} from ({more_history[name]})"
            connection.execute(
                f"insert into next_audit.main.{name} {rows} where run_id not in {known}"
            )

        audit = Audit.read(marts)
        summary = Summary.of(audit)
        cache = FigureCache(work_folder("figures"))
        (figures / "index.html").write_text(render_page(summary, figures, cache), encoding="utf-8")
        cache.prune()
        write_summaries(summary, staged)
        write_repairs(audit, staged / "repairs")
        for name in tables.keys() - _NOT_EXPORTED:
            if "user_id" not in (columns := marts[name].columns):
                kept = "* exclude (examples)" if "examples" in columns else "*"
                stamp = "" if "run_id" in columns else f", {literal(audit.run['run_id'])} as run_id"
                connection.execute(
                    f"copy (select {kept}{stamp} from next_audit.main.{name}) to {literal(exports / f'{name}.parquet')}"
                )
        # Detaching alone would hide a failed write, and leave the rows in a log file.
        connection.execute("checkpoint next_audit")
        return audit.run["run_at"]
    finally:
        # It repeats a failed write, and would hide the error that says why.
        with suppress(duckdb.Error):
            connection.execute("detach database if exists next_audit")


def _move_the_rest(names: list[Path], staged: Path, output: Path) -> None:
    try:
        for name in names:
            if name != Path("audit.duckdb"):
                (staged / name).replace(output / name)
        for pattern in ("report/figure-*.png", "report/figure-*.svg"):
            for file in output.glob(pattern):
                if file.relative_to(output) not in names:
                    file.unlink()
    except OSError as error:
        raise AuditError(
            f"audit.duckdb is published, but not every file beside it: {error}. Refresh again."
        ) from error
