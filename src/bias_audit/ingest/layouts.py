"""Finds the header and delimiter of a text table."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import AuditError
from .request import EmptyFileError, Request, fold, is_recbole

ANY_SPACE = " +"
_DELIMITERS = ("::", "\t", ";", ",", "|")
_LINES_SEARCHED = 100
_TREC_ROW = re.compile(r"\s*\S+\s+Q0\s+\S+\s+\d+\s+\S+\s+\S+\s*")
# trec_eval goes by the score and never reads the rank, so many runs do not fill it in.
_TREC_NAMES = ["user_id", "Q0", "item_id", "rank", "score", "algorithm"]
_USER_AND_LIST = re.compile(r'"?[^\s,;]+"?([\t,;])\s*("\[?[^"]*"|\[.*\]|[^\t,;]*|(?<=\t).*)\s*')


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: list[str]
    lines_before_data: int
    has_quotes: bool = True
    unread: tuple[str, ...] = ()
    has_backslashes: bool = False


def find_layout(copy: Path, path: Path, request: Request) -> Layout:
    with copy.open(encoding="utf-8") as file:
        lines = list(islice(file, _LINES_SEARCHED))
    if not (filled := [line for line in lines if line.strip()]):
        raise EmptyFileError(path)
    stated = request.options.get("delimiter")
    delimiters = [stated.replace("\\t", "\t")] if stated else list(_DELIMITERS)
    if names := request.options.get("names"):
        layout = _headerless(path, lines, names, delimiters + [" "] * (not stated), request)
    else:
        # The header is the earliest line that names the most of our columns.
        layout = max(
            _possible_headers(lines, delimiters),
            key=lambda layout: (_name_count(layout.header, request), len(layout.header) > 1),
        )
        if request.input_name == "served_lists" and not request.match_count(layout.header):
            layout = _known_run_file(filled) or layout
        if _is_data(layout.header, request):
            raise AuditError(
                f"{path} seems to have no header, since line {layout.lines_before_data} is "
                f"{lines[layout.lines_before_data - 1].strip()[:60]}. Name its "
                f"{len(layout.header)} columns in {request.setting('names')}."
            )
    above = lines[: max(0, layout.lines_before_data - (not names))]
    if titles := [line.strip() for line in above if line.strip()]:
        description = "lines above the table were skipped"
        request.note("skipped_line", len(titles), description, f"{path.name}: {titles[0][:60]}")
    return layout


def _name_count(header: list[str], request: Request) -> int:
    return 0 if _is_data(header, request) else request.match_count(header)


def _is_data(fields: list[str], request: Request) -> bool:
    """A row such as 1,gender,M starts with a number, and names no column of ids."""
    ids = (column for column in request.columns if column["kind"] == "id")
    is_number = len(fields) > 1 and fields[0].strip().isdecimal()
    return is_number and not any(request.candidates(column, fields) for column in ids)


def _possible_headers(lines: list[str], delimiters: list[str]) -> Iterator[Layout]:
    for number, line in enumerate(lines, 1):
        for delimiter in delimiters if line.strip() else []:
            header = split_line(line, delimiter)
            yield Layout(delimiter, header, number, delimiter != "::" and not is_recbole(header))


def _known_run_file(lines: list[str]) -> Layout | None:
    """TREC's run files have no header, and neither do most with a user and their list."""
    if all(_TREC_ROW.fullmatch(line) for line in lines):
        return Layout(ANY_SPACE, _TREC_NAMES, 0, has_quotes=False, unread=("Q0", "rank"))
    rows = [match for line in lines if (match := _USER_AND_LIST.fullmatch(line))]
    # A header would have no digit, or else be the only row that is not a list.
    is_two_columns = rows and len(split_line(lines[0], rows[0][1])) == 2
    if len(rows) == len(lines) and is_two_columns and re.search(r"[\d\[]", rows[0][0]):
        return Layout(rows[0][1], ["user_id", "item_id"], 0)
    return None


def _headerless(
    path: Path, lines: list[str], names: list[str], delimiters: list[str], request: Request
) -> Layout:
    def fitting_lines(delimiter: str) -> list[int]:
        return [n for n, line in enumerate(lines) if len(split_line(line, delimiter)) == len(names)]

    delimiter = max(delimiters, key=lambda delimiter: len(fitting_lines(delimiter)))
    if not (fitting := fitting_lines(delimiter)):
        raise AuditError(
            f"{request.setting('names')} lists {len(names)} columns, but no line of {path} has that many. "
            f"Name every column, or set {request.setting('delimiter')}."
        )
    first = fitting[0]
    repeats_names = list(map(fold, split_line(lines[first], delimiter))) == list(map(fold, names))
    return Layout(delimiter, names, first + repeats_names, delimiter != "::")


def split_line(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\n")
    if len(delimiter) == 1 and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    return line.split(delimiter)
