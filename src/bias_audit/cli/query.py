"""Prints the result of a query on the published audit."""

import csv
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from tabulate import tabulate

from ..errors import AuditError
from ..publishing.history import open_published, published_path
from ..reports.summary.formats import markdown_text
from ..terminal import printable

_USER_LEVEL_TABLES = (
    "recommendations",
    "splits",
    "user_bias_disparity",
    "user_accuracy",
    "user_groups",
)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # After \\, these would start an option.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def print_query(sql: str, folder: Path, output_format: str) -> None:
    os.chdir(folder)
    try:
        with open_published(published_path()) as connection:
            result = connection.execute(sql)
            if result is None:
                raise AuditError("The query is empty. Try: show tables")
            names = [column[0] for column in result.description]
            rows = (row for batch in iter(lambda: result.fetchmany(10_000), []) for row in batch)
            printers: dict[str, Callable[..., None]] = {
                "table": _table,
                "csv": _csv,
                "json": _json,
                "latex": _latex,
                "markdown": _markdown,
            }
            printers[output_format](names, rows)
    except duckdb.Error as error:
        missing = re.search(r"Table with name (\w+) does not exist", str(error))
        if missing and missing[1].lower() in _USER_LEVEL_TABLES:
            raise AuditError(
                f"{missing[1]} has user ids, so it is not published by default. "
                "Set audit_publish_user_level: true, and refresh."
            ) from error
        raise AuditError(str(error)) from error


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return "" if value is None else printable(str(value))


def _lay_out(
    names: list[str],
    rows: Iterator[tuple],
    style: str,
    escaped: Callable[[str], str] = str,
    number: Callable[[str], str] = str,
) -> None:
    values, kinds = list(rows), int | float | Decimal

    def cell(value: Any) -> str:
        is_number = isinstance(value, kinds) and _NUMBER.match(_text(value))
        return (number if is_number else escaped)(_text(value))

    sides = [
        "right" if any(isinstance(row[n], kinds) for row in values) else "left"
        for n in range(len(names))
    ]
    head, *body = ([cell(value) for value in row] for row in [names, *values])
    print(tabulate(body, head, style, disable_numparse=True, colalign=sides if body else None))


def _latex_number(text: str) -> str:
    digits, _, power = text.lower().partition("e")
    return rf"${digits}\times10^{{{int(power)}}}$" if power else f"${text}$"


_table = partial(_lay_out, style="simple")
_markdown = partial(_lay_out, style="pipe", escaped=markdown_text)
_latex = partial(
    _lay_out, style="latex_raw", escaped=lambda text: text.translate(_LATEX), number=_latex_number
)


def _csv(names: list[str], rows: Iterator[tuple]) -> None:
    def inert(value: Any) -> Any:
        """A leading apostrophe stops a spreadsheet from running text as a formula."""
        is_formula = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
        return f"'{value}" if is_formula and not _NUMBER.fullmatch(value) else value

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(inert, names))
    writer.writerows(map(inert, row) for row in rows)


def _json(names: list[str], rows: Iterator[tuple]) -> None:
    def plain(value: Any) -> Any:
        if isinstance(value, float | Decimal):
            return float(value) if math.isfinite(value) else None
        return value

    if len(set(names)) < len(names):
        raise AuditError("Two columns have the same name, which JSON cannot hold. Rename one.")
    records = [dict(zip(names, map(plain, row), strict=True)) for row in rows]
    print(json.dumps(records, indent=2, default=str))
