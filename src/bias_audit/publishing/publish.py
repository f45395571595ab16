"""Writes everything beside the published files first, then moves each into place."""

import json
import os
import shutil
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..sql_text import literal
from ..workspace import output_folder, work_folder

# Not by group, and its examples may be users' ids.
_NOT_EXPORTED = {"input_problems"}


def publish(connection: duckdb.DuckDBPyConnection, selects: dict[str, str]) -> list[str]:
    """Publish the given tables and the staged report. Returns lines that say where they are."""
    output, staged = output_folder(), work_folder("staged")
    try:
        if not (staged / "report" / "index.html").exists():
            raise AuditError("The report was not staged, so nothing was published. Build again.")
        _stage_tables(connection, selects, staged)
        files = [file for file in staged.rglob("*") if file.is_file()]
        for file in files:
            with file.open("rb+") as opened:
                os.fsync(opened.fileno())
            (output / file.relative_to(staged)).parent.mkdir(exist_ok=True)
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


def _stage_tables(
    connection: duckdb.DuckDBPyConnection, selects: dict[str, str], staged: Path
) -> None:
    (staged / "marts").mkdir(exist_ok=True)
    # DuckDB 2 files open in 1.x clients only if that is asked for at creation.
    target = literal(staged / "audit.duckdb")
    connection.execute(f"attach {target} as next_audit (storage_version 'v1.2.0')")
    try:
        for name, select in selects.items():
            connection.execute(f"create table next_audit.main.{name} as {select}")
        run_id = literal(json.loads((staged / "findings.json").read_bytes())["run_id"])
        for name in selects.keys() - _NOT_EXPORTED:
            columns = connection.sql(f"from next_audit.main.{name}").columns
            if "user_id" not in columns:
                stamp = "" if "run_id" in columns else f", {run_id} as run_id"
                connection.execute(
                    f"copy (select *{stamp} from next_audit.main.{name}) "
                    f"to {literal(staged / 'marts' / f'{name}.parquet')}"
                )
        # Detaching alone would hide a failed write, and leave the rows in a log file.
        connection.execute("checkpoint next_audit")
    finally:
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
