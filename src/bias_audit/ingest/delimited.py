"""Finds the header and delimiter of a text table, and has DuckDB read it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..sql_text import file_list, literal
from .decoding import MAX_LINE_LENGTH
from .request import Request, fold, is_recbole

_DELIMITERS = ("::", "\t", ";", ",", "|")
_LINES_SEARCHED = 100


@dataclass(frozen=True)
class Layout:
    copy: Path
    delimiter: str
    header: list[str]
    lines_before_data: int
    has_quotes: bool

    def relation(self) -> str:
        columns = ", ".join(f"c{position}: 'varchar'" for position in range(len(self.header)))
        quote = literal('"' if self.has_quotes else "")
        return (
            f"read_csv({file_list([self.copy])}, auto_detect = false, header = false, "
            f"skip = {self.lines_before_data}, delim = {literal(self.delimiter)}, quote = {quote}, "
            f"escape = {quote}, columns = {{{columns}}}, new_line = '\\n', "
            f"max_line_size = {4 * MAX_LINE_LENGTH}, hive_partitioning = false)"
        )

    def without_quotes(self) -> "Layout | None":
        """Tab and pipe files are often written with no quoting at all."""
        can_retry = self.has_quotes and self.delimiter in "\t|"
        return replace(self, has_quotes=False) if can_retry else None

    def line_of(self, position: int, value: str) -> int | None:
        """For error messages only, as it reads row by row."""
        with self.copy.open(encoding="utf-8") as file:
            for number, line in enumerate(file, 1):
                if number > self.lines_before_data and value in line:
                    fields = _split(line, self.delimiter)
                    if position < len(fields) and fields[position].strip() == value:
                        return number
        return None


def find_layout(copy: Path, path: Path, request: Request) -> Layout:
    with copy.open(encoding="utf-8") as file:
        lines = list(islice(file, _LINES_SEARCHED))
    if not any(line.strip() for line in lines):
        raise AuditError(f"{path} is empty. Check the export that made it.")
    stated = request.options.get("delimiter")
    delimiters = [stated.replace("\\t", "\t")] if stated else list(_DELIMITERS)
    if names := request.options.get("names"):
        return _headerless(copy, path, lines, names, delimiters, request)
    # The header is the earliest line that names the most of our columns.
    return max(
        _possible_headers(copy, lines, delimiters),
        key=lambda layout: (request.match_count(layout.header), len(layout.header) > 1),
    )


def _possible_headers(copy: Path, lines: list[str], delimiters: list[str]) -> Iterator[Layout]:
    for number, line in enumerate(lines, 1):
        for delimiter in delimiters if line.strip() else []:
            header = _split(line, delimiter)
            yield Layout(
                copy, delimiter, header, number, delimiter != "::" and not is_recbole(header)
            )


def _headerless(
    copy: Path,
    path: Path,
    lines: list[str],
    names: list[str],
    delimiters: list[str],
    request: Request,
) -> Layout:
    def fitting_lines(delimiter: str) -> list[int]:
        return [n for n, line in enumerate(lines) if len(_split(line, delimiter)) == len(names)]

    delimiter = max(delimiters, key=lambda delimiter: len(fitting_lines(delimiter)))
    if not (fitting := fitting_lines(delimiter)):
        raise AuditError(
            f"{request.key}.names lists {len(names)} columns, but no line of {path} has that many. "
            "Name every column, or set `delimiter`."
        )
    first = fitting[0]
    repeats_names = list(map(fold, _split(lines[first], delimiter))) == list(map(fold, names))
    return Layout(copy, delimiter, names, first + repeats_names, delimiter != "::")


def _split(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\n")
    if len(delimiter) == 1 and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    return line.split(delimiter)


def explain(error: duckdb.Error, path: Path, layout: Layout) -> AuditError:
    line = re.search(r"Line: (\d+)", str(error))
    cause = (
        "has a quote that is not closed, or not doubled"
        if "unterminated quote" in str(error).lower()
        else f"does not have the {len(layout.header)} columns of the header"
    )
    return AuditError(
        f"{path}{f', line {line[1]},' if line else ''} {cause}. Mend or remove that line; "
        f"a value that holds {layout.delimiter!r} must be in double quotes."
    )
