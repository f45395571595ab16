"""Copies the right sheet of an xlsx workbook to CSV, one line per row."""

import csv
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from ..errors import AuditError
from .request import Request
from .unpacking import check_unpacked_size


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
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise AuditError(
            f"{path} is not a readable xlsx workbook. Save it as xlsx or CSV."
        ) from error
    width = max(map(len, rows), default=0)
    with copy.open("w", encoding="utf-8", newline="") as file:
        padded = (row + [""] * (width - len(row)) if any(row) else [] for row in rows)
        csv.writer(file, lineterminator="\n").writerows(padded)


def _choose_sheet(sheets: list[Any], path: Path, request: Request) -> Any:
    def matches(sheet: Any) -> int:
        rows = islice(sheet.iter_rows(values_only=True), 100)
        return max((request.match_count(list(map(_text, row))) for row in rows), default=0)

    if "sheet" in request.options:
        fitting = [sheet for sheet in sheets if sheet.title == request.options["sheet"]]
    else:
        best = max(map(matches, sheets))
        fitting = [sheet for sheet in sheets if matches(sheet) == best]
    if len(fitting) != 1:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise AuditError(f"{path} has the sheets {titles}. Name one in {request.key}.sheet.")
    return fitting[0]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else " ".join(str(value).splitlines())
