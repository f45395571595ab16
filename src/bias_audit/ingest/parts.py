"""Reads each file of an input as a part, and unites the parts under one set of names."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..sql_text import identifier, literal, parquet_scan
from ..workspace import work_folder
from .batches import SMALL_BYTES, read_batches
from .conversions import Conversions
from .decoding import JSON_START, write_plain_copy
from .delimited import parse_table, renamed_columns
from .documents import parse_documents
from .finding import NULL_PARTITION, partitions_of
from .formats import Format, format_of
from .layouts import find_layout
from .request import EmptyFileError, Request, fold
from .stores import with_addresses
from .unpacking import check_unpacked_size, open_unpacked

_UNNUMBERED = ["*", "null::bigint as audit_line"]
_LEAVE_OUT = "leave it out with a pattern such as folder/*.parquet"


@dataclass(frozen=True)
class Part:
    path: Path
    sql: str
    types: dict[str, str]
    file_count: int


def read_files(
    connection: duckdb.DuckDBPyConnection,
    request: Request,
    files: list[Path],
    conversions: Conversions,
) -> str:
    """A select of all the files' rows. Parquet is read where it lies, and the rest is copied."""
    formats = {path: format_of(path, request.options.get("encoding")) for path in files}
    empty = [path for path in files if formats[path] == "empty"]
    small = [
        path for path in files if formats[path] == "text" and path.stat().st_size <= SMALL_BYTES
    ]
    selects = read_batches(connection, request, small, work_folder("inputs"))
    batched = {path for paths in selects for path in paths}
    conversions.new_count += len(batched)

    parquet_files: dict[tuple, list[Path]] = {}
    for path, kind in formats.items():
        try:
            if kind == "parquet" and not _is_packed(path):
                schema = _parquet_types(connection, path, path)
                key = (*schema.items(), *partitions_of(path, list(schema)))
                parquet_files.setdefault(key, []).append(path)
            elif kind != "empty" and path not in batched:
                convert = partial(_convert, connection, path, kind, len(files) > 1)
                selects[path,] = conversions.select(request, path, convert)
        except EmptyFileError:
            empty.append(path)
    if len(empty) == len(files):
        raise EmptyFileError(files[0])
    for path in empty:
        _note_empty(request, path)
    for key, paths in parquet_files.items():
        partitions = "".join(_partition_column(name) for name in key if isinstance(name, str))
        selects[*paths] = f"select *{partitions} from {parquet_scan(paths)}"
    parts = [Part(own[0], sql, _types(connection, sql), len(own)) for own, sql in selects.items()]
    filled = [
        part for part in parts if first_row(connection, f"select 1 from ({part.sql}) limit 1")
    ]
    if not filled:
        raise AuditError(
            f"{parts[0].path} has a header but no rows. Check the export that made it."
        )
    for part in parts:
        if part not in filled:
            _note_empty(request, part.path, part.file_count)
    return _unite(filled, request)


def _note_empty(request: Request, path: Path, count: int = 1) -> None:
    request.note("empty_file", count, "files have no rows", path.name)


def _types(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, str]:
    relation = connection.sql(sql)
    return dict(zip(relation.columns, map(str, relation.types), strict=True))


def _is_packed(path: Path) -> bool:
    with path.open("rb") as packed, open_unpacked(path) as file:
        return packed.read(4) != file.read(4)


def _unpacked(path: Path, copy: Path) -> Path:
    if not _is_packed(path):
        return path
    with open_unpacked(path) as file, copy.open("wb") as target:
        while piece := file.read(shutil.COPY_BUFSIZE):  # type: ignore[attr-defined]
            check_unpacked_size(path, target.tell())
            target.write(piece)
    return copy


def _parquet_types(connection: duckdb.DuckDBPyConnection, own: Path, path: Path) -> dict[str, str]:
    try:
        return _types(connection, f"from {parquet_scan([own])}")
    except duckdb.Error as error:
        if "non-root column" in str(error):
            raise EmptyFileError(path) from error
        raise AuditError(f"{path} is a damaged Parquet file. Export it again.") from error


def _partition_column(name: str) -> str:
    value = f"url_decode(regexp_extract(filename, '.*[/\\\\]{name}=([^/\\\\]*)[/\\\\]', 1))"
    return f", nullif({value}, '{NULL_PARTITION}') as {identifier(name)}"


def _convert(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    kind: Format,
    is_one_of_many: bool,
    request: Request,
    copy: Path,
) -> str:
    if kind in ("text", "workbook"):
        rows, names, values = _read_text(connection, path, kind, is_one_of_many, request, copy)
    else:
        own = _unpacked(path, copy.with_suffix(".unpacked"))
        if kind != "parquet":
            from .columnar import write_as_parquet  # Slow to import.

            own = write_as_parquet(own, kind, copy.with_suffix(".parquet"), path)
        rows, names = f"from {parquet_scan([own])}", list(_parquet_types(connection, own, path))
        values = _UNNUMBERED
    labels = {**partitions_of(path, names), "audit_file": with_addresses(path)}
    added = [
        f"nullif({literal(v)}, '{NULL_PARTITION}') as {identifier(n)}" for n, v in labels.items()
    ]
    return f"select {', '.join(values + added)} from ({rows})"


def _read_text(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    kind: Format,
    is_one_of_many: bool,
    request: Request,
    copy: Path,
) -> tuple[str, list[str], list[str]]:
    """A select of the rows, the file's names for its columns, and the values to take from that select."""
    if kind == "workbook":
        from .spreadsheets import write_sheet_as_csv  # Slow to import.

        write_sheet_as_csv(_unpacked(path, copy.with_suffix(".xlsx")), copy, request)
    else:
        write_plain_copy(path, copy, request)
    with copy.open(encoding="utf-8") as text:
        is_json = JSON_START.match(text.read(1000))
    if is_json:
        rows = parse_documents(connection, copy, path, request)
        names, values = connection.sql(rows).columns, _UNNUMBERED
    else:
        layout = find_layout(copy, path, request)
        if is_one_of_many and request.columns and not request.match_count(layout.header):
            raise AuditError(
                f"{path} has none of the columns of {request.setting()}. If it holds no data, {_LEAVE_OUT}. If it "
                f"does, map them in {request.setting('columns')}, or give a file with no header "
                f"{request.setting('names')}."
            )
        rows = parse_table(connection, copy, path, layout, request)
        names, values = layout.header, renamed_columns(layout, request)
    copy.unlink()
    return rows, names, values


def _unite(parts: list[Part], request: Request) -> str:
    """One export of many can fail or change, while the whole still looks sound."""
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    renamings = []
    for part in parts:
        renaming = {}
        for column in request.columns:
            # Spellings that only Unicode's rules make equal are settled here too.
            if len(found := request.candidates(column, list(part.types))) == 1:
                is_lookalike = not found[0].isascii() and fold(found[0]) == fold(
                    request.spelling(column)
                )
                renaming[found[0]] = names.setdefault(
                    column["name"], request.spelling(column) if is_lookalike else found[0]
                )
        folded = [fold(name) for name in part.types]
        for name in part.types:  # The other columns too, or a filter would miss a file's rows.
            if name not in renaming and folded.count(fold(name)) == 1:
                renaming[name] = spellings.setdefault(fold(name), name)
        renamings.append(renaming)

    types: dict[str, set[str]] = {}
    for part, renaming in zip(parts, renamings, strict=True):
        for name, kind in part.types.items():
            types.setdefault(renaming.get(name, name).lower(), set()).add(kind)
        for column in request.columns:
            if column["name"] in names and not request.candidates(column, list(part.types)):
                _report_lacking(part, column, request)
        for option in ("keep", "drop"):
            for name in request.options.get(option, {}):
                if fold(name) in spellings and fold(name) not in map(fold, part.types):
                    _report_lacking(part, {"name": name, "is_required": option == "keep"}, request)

    selects = []
    for part, renaming in zip(parts, renamings, strict=True):
        values = []
        for name, kind in part.types.items():
            kinds = types[renaming.get(name, name).lower()]
            value = (
                identifier(name)
                if len(kinds) == 1
                else _as_common_type(identifier(name), kind, kinds)
            )
            values.append(f"{value} as {identifier(renaming.get(name, name))}")
        if "audit_file" in types and "audit_file" not in part.types:
            values.append(f"{literal(with_addresses(part.path))} as audit_file")
        selects.append(f"select {', '.join(values)} from ({part.sql})")
    return _union(selects)


def _union(selects: list[str]) -> str:
    """In halves, since a chain of a thousand daily files would be too deep to plan."""
    if len(selects) == 1:
        return selects[0]
    middle = len(selects) // 2
    return f"({_union(selects[:middle])}) union all by name ({_union(selects[middle:])})"


def _as_common_type(value: str, kind: str, kinds: set[str]) -> str:
    """Text loses nothing, where a common number type could round an id."""
    if all(other.startswith("STRUCT") for other in kinds):
        return value
    if kind == "BLOB":
        value = f"coalesce(try(decode({value})), {value}::text)"
    return f"{value}::text[]" if all(other.endswith("]") for other in kinds) else f"{value}::text"


def _report_lacking(part: Part, column: dict, request: Request) -> None:
    if column["is_required"] or column["name"] in (
        "algorithm",
        *request.options.get("columns", {}),
    ):
        raise AuditError(
            f'{part.path} has no column "{request.spelling(column)}", but other files of {request.setting()} do. '
            f"Add that column to the file, or {_LEAVE_OUT}."
        )
    description = "files lack a column that the others have, and were read without it"
    request.note(
        "missing_column", part.file_count, description, f"{part.path.name}: {column['name']}"
    )
