"""Copies the right sheet of an xlsx workbook to CSV, one line per row."""

import csv
import re
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from ..errors import AuditError
from .request import Request
from .unpacking import check_unpacked_size

_ROWS_SEARCHED = 100
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def write_sheet_as_csv(path: Path, copy: Path, request: Request) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet = _choose_sheet(workbook.worksheets, path, request)
            sheet.reset_dimensions()  # Some writers state a size that cuts the data short.
            rows = [
                list(map(_text, row))
                for row in islice(sheet.iter_rows(values_only=True), request.row_limit)
            ]
            merged = _merged_ranges(sheet)
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise AuditError(
            f"{path} is not a readable xlsx workbook. Save it as xlsx or CSV."
        ) from error
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) if any(row) else [] for row in rows]
    _fill_merged(rows, merged, request)
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def _merged_ranges(sheet: Any) -> list[tuple[int, int, int, int]]:
    """openpyxl offers these only where it holds every cell as an object, which a long log cannot afford."""
    with sheet._get_source() as source:
        return [range_boundaries(found.decode()) for found in _MERGED.findall(source.read())]


def _fill_merged(
    rows: list[list[str]], merged: list[tuple[int, int, int, int]], request: Request
) -> None:
    """Only the first cell of a merged range holds its value. Headers, captions and blank rows stay as they are."""
    matches = [request.match_count(row) for row in rows[:_ROWS_SEARCHED]]
    header = matches.index(max(matches)) + 1 if any(matches) else 0
    for left, top, right, bottom in merged:
        if header < top <= len(rows) and left <= len(first := rows[top - 1]):
            if left < right and sum(map(bool, first)) == 1:
                continue
            for row in filter(None, rows[top - 1 : bottom]):
                row[left - 1 : right] = [first[left - 1]] * len(row[left - 1 : right])


def _choose_sheet(sheets: list[Any], path: Path, request: Request) -> Any:
    required = [column for column in request.columns if column["is_required"]]

    def fit(sheet: Any) -> tuple[bool, int]:
        """Sheets that have every required column fit alike, however many others they have."""
        rows = [
            list(map(_text, row))
            for row in islice(sheet.iter_rows(values_only=True), _ROWS_SEARCHED)
        ]
        if any(all(request.candidates(column, row) for column in required) for row in rows):
            return True, 0
        return False, max(map(request.match_count, rows), default=0)

    if "sheet" in request.options:
        fitting = [sheet for sheet in sheets if sheet.title == request.options["sheet"]]
    else:
        best = max(map(fit, sheets))
        fitting = [sheet for sheet in sheets if fit(sheet) == best]
    if len(fitting) != 1:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise AuditError(f"{path} has the sheets {titles}. Name one in {request.setting('sheet')}.")
    return fitting[0]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else " ".join(str(value).splitlines())
