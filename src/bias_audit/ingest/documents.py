"""Parses JSON into Parquet, with its arrays and records kept and every value as text."""

import json
import re
from collections.abc import Callable
from itertools import count, starmap
from pathlib import Path
from typing import Any

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..sql_text import file_list, identifier, literal, parquet_scan
from .request import EmptyFileError, Request, distinct_names

MAX_DEPTH = 20
MAX_DOCUMENT_BYTES = 100_000_000
_KEPT_DEPTH = 3
_OPENINGS = re.compile(rb'(?:[\[{](?:\s|"[^"]*"\s*:)*){%d}' % (MAX_DEPTH + 1))


def parse_documents(
    connection: duckdb.DuckDBPyConnection, copy: Path, path: Path, request: Request
) -> str:
    parsed = copy.with_suffix(".parquet")
    documents = _documents(copy)
    _check_limits(copy, path)
    try:
        keys, values = first_row(
            connection,
            f"select json_keys(json)[:100], json_extract(json, '$.*')[:100] from {documents} limit 1",
        ) or ([], [])
        start = dict(zip(keys, map(json.loads, values), strict=False))
        if (rows_of := _shape_of_a_frame(start, request)) and not first_row(
            connection, f"select 1 from {documents} limit 1 offset 1"
        ):
            _write_as_lines(copy, rows_of)
            if not copy.stat().st_size:
                raise EmptyFileError(path)
            select = _records(connection, _documents(copy), path)
        else:
            select = _lists_by_user(start, documents, request) or _records(
                connection, documents, path
            )
        connection.execute(f"copy ({select}) to {literal(parsed)}")
    except (duckdb.InvalidInputException, ValueError, TypeError, KeyError) as error:
        line = re.search(r"in (?:line|record/value) (\d+)", str(error))
        cause = "is not valid JSON"
        if "maximum_object_size" in str(error):
            cause = f"has an object over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB"
        raise AuditError(
            f"{path}{f', near line {line[1]},' if line else ''} {cause}. Write one whole object per line."
        ) from error
    scan = parquet_scan([parsed])
    if "error" in connection.sql(f"from {scan}").columns and request.input_name == "served_lists":
        failed, example = first_row(
            connection, f"select count(error), min(error::text) from {scan}"
        )
        if failed:
            request.note(
                "failed_row",
                failed,
                "rows carry an error from the system that wrote them",
                example[:100],
            )
    return f"from {scan}"


def _documents(copy: Path) -> str:
    size = min(MAX_DOCUMENT_BYTES, copy.stat().st_size + 1)
    return f"read_json_objects({file_list([copy])}, format = 'auto', maximum_object_size = {size})"


def _shape_of_a_frame(start: dict[str, Any], request: Request) -> Callable[[Any], Any] | None:
    """How to get the rows from one object that holds a whole table, as pandas' to_json() writes it."""

    def row(label: str, values: Any) -> dict[str, Any]:
        """The frame's index has no name here, and may be the ids of users or items."""
        return ({"index": label} if request.input_name in ("users", "items") else {}) | dict(values)

    if isinstance(start.get("data"), list) and isinstance(start.get("columns"), list):
        return lambda whole: (
            row(label, zip(whole["columns"], own, strict=True))
            for label, own in zip(whole.get("index") or count(), whole["data"], strict=False)
        )
    if isinstance(start.get("data"), list) and "schema" in start:
        return lambda whole: whole["data"]
    if not start or not all(isinstance(inner, dict) for inner in start.values()):
        return None
    first = next(iter(start.values()))
    if request.match_count(list(start)) and all(
        own.keys() == first.keys() for own in start.values()
    ):
        return lambda whole: (row(n, {name: own[n] for name, own in whole.items()}) for n in first)
    if all(map(str.isdecimal, start)) and request.match_count(list(first)[:100]):
        return lambda whole: starmap(row, whole.items())
    return None


def _write_as_lines(copy: Path, rows_of: Callable[[Any], Any]) -> None:
    # Numbers stay as they are written, so that no id is rounded.
    whole = json.loads(copy.read_bytes(), parse_int=str, parse_float=str)
    with copy.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows_of(whole))


def _check_limits(copy: Path, path: Path) -> None:
    with copy.open("rb") as file:
        while piece := file.read(2**24):
            # Counting is quick, and spares nearly every file the search.
            if piece.count(b"[[") + piece.count(b':{"') + piece.count(
                b': {"'
            ) >= MAX_DEPTH // 2 and _OPENINGS.search(piece):
                raise _too_deep(path)


def _too_deep(path: Path) -> AuditError:
    return AuditError(
        f"{path} is nested past the limit of {MAX_DEPTH} levels. Export flatter records."
    )


def _lists_by_user(start: dict[str, Any], documents: str, request: Request) -> str | None:
    """A dump such as {"5": [31, 7]}, {"5": {"31": 0.9}} or {"5": [[31, 0.9]]}, whose keys are users."""
    if request.input_name not in ("interactions", "served_lists"):
        return None
    first = next(filter(None, lists := list(start.values())), None)
    if not lists or not isinstance(lists[0], list | dict) or request.match_count(list(start)):
        return None
    columns = {"item_id": "value::text[]"}
    number = "score" if request.input_name == "served_lists" else "rating"
    if isinstance(first, dict):
        if request.match_count(list(first)) or not all(
            isinstance(v, int | float) for v in first.values()
        ):
            return None
        columns = {"item_id": "json_keys(value)", number: "value ->> '$.*'"}
    elif isinstance(first, list) and isinstance(first[0], dict):
        if not request.match_count(list(first[0])):
            return None  # Such as the manifest of an export.
        fields = literal(json.dumps([dict.fromkeys(first[0], "VARCHAR")]))
        columns = {"item_id": f"json_transform(value, {fields})"}
    elif isinstance(first, list) and isinstance(first[0], list) and len(first[0]) == 2:
        columns = {"item_id": "value ->> '$[*][0]'", number: "value ->> '$[*][1]'"}
    if "score" in columns:
        columns["rank"] = "[]::int[]"  # So that the scores give the order.
    entries = (
        f"select unnest(map_entries(json::map(text, json)), recursive := true) from {documents}"
    )
    selected = ", ".join(f"{value} as {name}" for name, value in columns.items())
    return f"select key as user_id, {selected} from ({entries})"


def _records(connection: duckdb.DuckDBPyConnection, documents: str, path: Path) -> str:
    [text] = first_row(connection, f"select json_group_structure(json) from {documents}")
    depth = 0
    for mark in re.findall(r"[\[\]{}]", re.sub(r'"(?:[^"\\]|\\.)*"', "", text or "")):
        if (depth := depth + (1 if mark in "[{" else -1)) > MAX_DEPTH:
            raise _too_deep(path)
    structure = json.loads(text or "null")
    if not isinstance(structure, dict) or not structure:
        raise AuditError(
            f"{path} is not a series of JSON objects. Write one whole object per line."
        )
    values = []
    for name, (key, kind) in zip(distinct_names(list(structure)), structure.items(), strict=True):
        pointer = literal("/" + key.replace("~", "~0").replace("/", "~1"))
        value = f"json ->> {pointer}"
        if isinstance(kind, list | dict):
            value = f"json_transform(json -> {pointer}, {literal(json.dumps(_as_text(kind)))})"
        elif kind == "JSON" and first_row(
            connection, f"from {documents} where json_type(json, {pointer}) = 'ARRAY' limit 1"
        ):  # Some rows have one value, and others an array.
            value = (
                f"if(json_type(json, {pointer}) = 'ARRAY', (json -> {pointer})::text[], [{value}])"
            )
        values.append(f"{value} as {identifier(name)}")
    return f"select {', '.join(values)} from {documents}"


def _as_text(kind: Any, depth: int = 0) -> Any:
    if isinstance(kind, list) and kind and depth < _KEPT_DEPTH:
        return [_as_text(kind[0], depth + 1)]
    if (
        isinstance(kind, dict)
        and depth < _KEPT_DEPTH
        and 0 < len({k.lower() for k in kind if k}) == len(kind) < 200
    ):
        return {key: _as_text(inner, depth + 1) for key, inner in kind.items()}
    return "VARCHAR"
