"""Parses many small text tables as one, since each query costs more than such a file's rows do."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import duckdb

from ..sql_text import identifier, literal, parquet_scan
from .decoding import JSON_START, write_plain_copy
from .delimited import is_filled, parse_regular, renamed_columns
from .finding import NULL_PARTITION, partitions_of
from .layouts import Layout, find_layout, split_line
from .request import Request, is_total
from .stores import with_addresses
from .wholeness import require_whole_last_row

SMALL_BYTES = 250_000
_FEWEST_FILES = 10


@dataclass(frozen=True)
class _Member:
    path: Path
    first_row: int
    row_count: int
    is_ended: bool
    request: Request
    """Holds the file's notes, which count only if it stays in the batch."""


@dataclass
class _Batch:
    layout: Layout
    copy: Path
    members: list[_Member] = field(default_factory=list)

    def add(self, path: Path, rows: str, is_ended: bool, request: Request) -> None:
        with self.copy.open("a", encoding="utf-8", newline="\n") as file:
            file.write(rows + "\n")
        start = sum(last.first_row + last.row_count for last in self.members[-1:])
        self.members.append(_Member(path, start, rows.count("\n") + 1, is_ended, request))


def read_batches(
    connection: duckdb.DuckDBPyConnection, request: Request, paths: list[Path], folder: Path
) -> dict[tuple[Path, ...], str]:
    """A select for each set of files with one header and one row on each line. Other files are left out."""
    batches: dict[str, _Batch] = {}
    layouts: dict[str, Layout] = {}
    copy = folder / f"{request.input_name}.txt"
    for path in paths if len(paths) >= _FEWEST_FILES else []:
        own = replace(request, notes={})
        write_plain_copy(path, copy, own)
        text = copy.read_text(encoding="utf-8")
        if JSON_START.match(text):
            continue
        first_line = text.partition("\n")[0]
        layout = layouts.get(first_line) or find_layout(copy, path, own)
        if layout.lines_before_data == 1 and "skipped_line" not in own.notes:
            layouts[first_line] = layout
        rows = "".join(text.split("\n", layout.lines_before_data)[layout.lines_before_data :])
        rows = rows.rstrip("\n")
        last = [value for value in split_line(rows.rpartition("\n")[2], layout.delimiter) if value]
        if "".join(last).strip() and not is_total(last[0]) and "\n\n" not in f"\n{rows}":
            key = repr([layout, *partitions_of(path, layout.header)])
            batch = _Batch(layout, copy.with_suffix(f".{len(batches)}.txt"))
            batches.setdefault(key, batch).add(path, rows, text.endswith("\n"), own)
    copy.unlink(missing_ok=True)
    return {
        tuple(member.path for member in batch.members): select
        for batch in batches.values()
        if (select := _parse(connection, request, batch))
    }


def _parse(connection: duckdb.DuckDBPyConnection, request: Request, batch: _Batch) -> str | None:
    layout, parsed = batch.layout, batch.copy.with_suffix(".parquet")
    is_regular = parse_regular(connection, batch.copy, replace(layout, lines_before_data=0), parsed)
    batch.copy.unlink()
    if not is_regular:
        return None

    names = [*partitions_of(batch.members[0].path, layout.header), "audit_file"]
    files = ", ".join(
        f"({member.first_row}, {', '.join(map(literal, values))})"
        for member in batch.members
        for values in [
            [*partitions_of(member.path, layout.header).values(), with_addresses(member.path)]
        ]
    )
    labels = [f"v{place}" for place in range(len(names))]
    placed = batch.copy.with_suffix(".placed.parquet")
    connection.execute(
        f"""copy (
            select *, row_number - first_row + {layout.lines_before_data + 1} as audit_line
            from (select *, file_row_number as row_number from {parquet_scan([parsed])})
            asof join (values {files}) files(first_row, {", ".join(labels)}) on row_number >= first_row
            where {is_filled(layout)}
        ) to {literal(placed)}"""
    )
    parsed.unlink()

    scan = parquet_scan([placed])
    for member in batch.members:
        if not member.is_ended:
            require_whole_last_row(
                connection,
                f"from {scan} where first_row = {member.first_row}",
                f"c{len(layout.header) - 1}",
                layout.lines_before_data + member.row_count,
                member.path,
            )
        request.adopt(member.request.notes)
    values = renamed_columns(layout, request) + [
        f"nullif({label}, '{NULL_PARTITION}') as {identifier(name)}"
        for label, name in zip(labels, names, strict=True)
    ]
    return f"select {', '.join(values)} from {scan}"
