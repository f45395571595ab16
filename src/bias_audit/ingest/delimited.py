"""Parses a text table into Parquet, as text, and keeps each row's line number for messages."""

import csv
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..sql_text import file_list, identifier, literal, parquet_scan
from .decoding import MAX_LINE_LENGTH
from .layouts import ANY_SPACE, Layout
from .request import TOTAL_NOTE, Request, distinct_names, is_total
from .wholeness import require_whole_last_row

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_LENGTH))


class _QuoteError(AuditError):
    pass


def parse_table(
    connection: duckdb.DuckDBPyConnection, copy: Path, path: Path, layout: Layout, request: Request
) -> str:
    """A select of the columns c0, c1 and so on, and audit_line."""
    parsed, width = copy.with_suffix(".parquet"), len(layout.header)
    values = ", ".join(f"c{position}" for position in range(width))
    scan = parquet_scan([parsed])
    if parse_regular(connection, copy, layout, parsed):
        line = f"file_row_number + {layout.lines_before_data + 1}"
    else:
        _parse_irregular(connection, copy, path, layout, parsed)
        line = f"c{width}::bigint"
    select = f"select {values}, {line} as audit_line from {scan}"

    filled = is_filled(layout)
    blank_count, last_line, first_value = first_row(
        connection,
        f"""select count(*) filter (not {filled}), max(audit_line) filter ({filled}),
            arg_max(coalesce({values}), audit_line) filter ({filled}) from ({select})""",
    )
    # A user may be called Total, but then they are seldom on the last row alone.
    others = f"from {scan} where coalesce({values}) = {literal(first_value)} offset 1"
    if is_total(first_value) and not first_row(connection, others):
        request.note(*TOTAL_NOTE, f"{path.name}, line {last_line}")
        return f"from ({select}) where {filled} and audit_line != {last_line}"
    if last_line and not _ends_with_newline(copy):
        rows = f"from ({select}) where {filled}"
        require_whole_last_row(connection, rows, f"c{width - 1}", last_line, path)
    return f"from ({select}) where {filled}" if blank_count else select


def is_filled(layout: Layout) -> str:
    """SQL for whether a parsed row has any value."""
    values = ", ".join(f"c{position}" for position in range(len(layout.header)))
    return f"(coalesce(c0 > ' ~', false) or trim(concat({values})) != '')"


def renamed_columns(layout: Layout, request: Request) -> list[str]:
    """The parsed columns under the header's names, and audit_line."""
    return [
        f"{_text_column(position, name, request)} as {identifier(name)}"
        for position, name in enumerate(distinct_names(layout.header))
        if name not in layout.unread
    ] + ["audit_line"]


def _text_column(position: int, name: str, request: Request) -> str:
    """RecBole marks a sequence in the header. A title is one too, of words."""
    is_wanted = any(c["kind"] != "text" and request.candidates(c, [name]) for c in request.columns)
    if (
        name.endswith(("token_seq", "float_seq"))
        and is_wanted
        and "category_separator" not in request.options
    ):
        return f"string_split(c{position}, ' ')"
    return f"c{position}"


def _ends_with_newline(copy: Path) -> bool:
    with copy.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"


def _copy_to_parquet(
    connection: duckdb.DuckDBPyConnection, source: Path, layout: Layout, parsed: Path
) -> int:
    columns = ", ".join(f"c{position}: 'varchar'" for position in range(len(layout.header)))
    quote = literal('"' if layout.has_quotes else "")
    [count] = first_row(
        connection,
        f"""copy (from read_csv(
            {file_list([source])}, auto_detect = false, header = false, columns = {{{columns}}},
            skip = {layout.lines_before_data}, delim = {literal(layout.delimiter)}, quote = {quote},
            escape = {quote}, new_line = '\\n', max_line_size = {4 * MAX_LINE_LENGTH},
            hive_partitioning = false
        )) to {literal(parsed)} (preserve_order true)""",
    )
    return count


def parse_regular(
    connection: duckdb.DuckDBPyConnection, copy: Path, layout: Layout, parsed: Path
) -> bool:
    """DuckDB is quickest, and can be trusted when it makes one row of each line."""
    line_count, ending = 0, b""
    with copy.open("rb") as file:
        while piece := file.read(2**24) + file.readline():
            if layout.delimiter == ANY_SPACE or b'  "' in piece:
                return False
            line_count, ending = line_count + piece.count(b"\n"), piece[-1000:]
    line_count += 1 - (len(ending) - len(ending.rstrip(b"\n")))
    with suppress(duckdb.InvalidInputException):
        row_count = _copy_to_parquet(connection, copy, layout, parsed)
        return row_count == line_count - layout.lines_before_data
    return False


def _parse_irregular(
    connection: duckdb.DuckDBPyConnection, copy: Path, path: Path, layout: Layout, parsed: Path
) -> None:
    tidy = copy.with_suffix(".csv")

    def write(layout: Layout) -> None:
        with tidy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
            writer.writerows(_numbered_rows(copy, path, layout))

    # Spark puts a backslash before a quote, and tab and pipe files are often written with no quoting at all.
    others = [replace(layout, has_backslashes=True)]
    others += [replace(layout, has_quotes=False)] if layout.delimiter in "\t|" else []
    try:
        write(layout)
    except _QuoteError:
        for other in others:
            with suppress(AuditError):
                write(other)
                break
        else:
            raise
    _copy_to_parquet(connection, tidy, Layout(",", [*layout.header, "line"], 0), parsed)
    tidy.unlink()


def _numbered_rows(copy: Path, path: Path, layout: Layout) -> Iterator[list[object]]:
    width, number = len(layout.header), layout.lines_before_data + 1
    fix = f"Mend or remove that line; a value that holds {layout.delimiter!r} must be in double quotes."
    try:
        for fields, lines in _records(copy, layout):
            if len(lines) > 1 and _are_rows(lines, layout):
                raise csv.Error
            if any(field.strip() for field in fields):
                if is_total(fields[0]):
                    fields += [""] * (width - len(fields))
                if len(fields) < width or any(field.strip() for field in fields[width:]):
                    kind = _QuoteError if '"' in lines[0] else AuditError
                    raise kind(
                        f"{path}, line {number}, does not have the {width} columns of the header. {fix}"
                    )
                yield [*fields[:width], number]
            number += len(lines)
    except csv.Error:
        raise _QuoteError(
            f"{path}, line {number}, has a quote that is not closed, or not doubled. {fix}"
        ) from None


def _records(copy: Path, layout: Layout) -> Iterator[tuple[list[str], list[str]]]:
    """Each record's fields, and the lines that it was read from."""
    delimiter, taken = layout.delimiter, deque[str]()
    after_quote = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    with copy.open(encoding="utf-8") as file:
        data = islice(file, layout.lines_before_data, None)
        if not layout.has_quotes or len(delimiter) > 1:
            for line in data:
                yield (
                    line.split() if delimiter == ANY_SPACE else line.rstrip("\n").split(delimiter),
                    [line],
                )
            return

        def lines() -> Iterator[str]:
            for line in data:
                taken.append(line)
                if layout.has_backslashes:  # A record's later lines start within quotes.
                    opening = '"' * (len(taken) > 1)
                    line = _with_doubled_quotes(opening + line, delimiter)[len(opening) :]
                yield after_quote.sub('"', line) if '" ' in line else line

        for fields in csv.reader(
            lines(), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
        ):
            yield fields, list(taken)
            taken.clear()


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """Only within quotes is a backslash an escape. The csv module would also take it from `\\N` and from paths."""
    quoted = rf'(?<![^{re.escape(delimiter)}])"(?:[^"\\]|\\.)*"?'

    def doubled(value: re.Match[str]) -> str:
        return re.sub(r'\\(["\\])', lambda found: found[1].replace('"', '""'), value[0])

    return re.sub(quoted, doubled, line)


def _are_rows(lines: list[str], layout: Layout) -> bool:
    """Whether a value that spans lines is rather two stray quotes, with whole rows between them."""
    first, last = (line.rstrip("\n").split(layout.delimiter) for line in (lines[0], lines[-1]))

    def shape(field: str) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", field.strip('"')))

    return len(first) == len(last) == len(layout.header) and any(
        shape(one) == shape(other) and one.strip() for one, other in zip(first, last, strict=True)
    )
