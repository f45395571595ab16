"""Notices a file that its writer has not finished."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..files import ADDRESS
from ..sql_text import literal
from .stores import versions_of

Stamps = dict[str, list[Any] | None]


def stamps_of(paths: Iterable[Path | str]) -> Stamps:
    def stamp(path: Path) -> list[int] | None:
        return [(status := path.stat()).st_size, status.st_mtime_ns] if path.exists() else None

    names = list(map(str, paths))
    stored = versions_of(filter(ADDRESS.match, names))
    return {name: stored[name] if name in stored else stamp(Path(name)) for name in names}


def require_unchanged(stamps: Stamps) -> None:
    for path, stamp in stamps_of(stamps).items():
        if stamp != stamps[path]:
            raise AuditError(
                f"{path} changed while it was being audited, so it may be half written. Run again when "
                "its writer has finished, or have it write under another name and then rename."
            )


def require_inputs_unchanged(connection: duckdb.DuckDBPyConnection, ledger: str) -> None:
    """Parquet is read all through a run, and a slow writer shows only with time. So look again at the end."""
    for (text,) in connection.sql(
        f"select stamps from {ledger} where stamps is not null"
    ).fetchall():
        require_unchanged(json.loads(text))


def require_whole_last_row(
    connection: duckdb.DuckDBPyConnection, rows: str, column: str, last_line: int, path: Path
) -> None:
    """For a file with no final newline. A cut leaves a last value that the column's others rule out."""
    labels = f"regexp_split_to_array(coalesce({column}, ''), '[|;]')"  # A cell may list several.
    [last] = first_row(
        connection, f"select {labels}[-1] from ({rows}) where audit_line = {last_line}"
    )
    count, is_seen, is_start, rare_count, shortest, longest = first_row(
        connection,
        f"""select coalesce(sum(uses), 0), bool_or(value = {literal(last)}),
            bool_or(starts_with(value, {literal(last)})), count_if(uses < 3),
            min(len(value)), max(len(value))
        from (
            select value, count(*) as uses
            from (select unnest({labels}) as value from ({rows}) where audit_line < {last_line})
            group by all
        )""",
    )
    if count < (20 if last else 100) or is_seen:
        return
    # Labels repeat, and times have one length. A new id often starts an old one, so none may be rare.
    most_rare = 0 if any(map(str.isdigit, last)) else count / 200
    if (
        not last
        or (is_start and rare_count <= most_rare)
        or (shortest == longest >= 10 and len(last) < shortest)
    ):
        raise AuditError(
            f"{path}, line {last_line}, seems cut short: the file ends in {last[:40]!r} with no newline. "
            "Wait for its writer, or export it again. If that row is whole, add a newline after it."
        )
