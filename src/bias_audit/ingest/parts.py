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
from .layouts import find_layout
from .request import Request, fold
from .stores import with_addresses
from .unpacking import check_unpacked_size, open_unpacked

_PARQUET, _WORKBOOK, _OLD_WORKBOOK = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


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
    magics = {path: _magic(path) for path in files}
    small = [
        path
        for path, magic in magics.items()
        if magic not in (_PARQUET, _WORKBOOK, _OLD_WORKBOOK) and path.stat().st_size <= SMALL_BYTES
    ]
    selects = read_batches(connection, request, small, work_folder("inputs"))
    batched = {path for paths in selects for path in paths}
    conversions.new_count += len(batched)

    parquet_files: dict[tuple, list[Path]] = {}
    for path, magic in magics.items():
        if magic == _PARQUET:
            own = path
            if _is_packed(path):
                own = Path(conversions.select(request, path, partial(_unpack_parquet, path)))
            schema = _parquet_types(connection, own, path)
            parquet_files.setdefault(
                (*schema.items(), *partitions_of(own, list(schema))), []
            ).append(own)
        elif path not in batched:
            selects[path,] = conversions.select(
                request, path, partial(_read_text, connection, path, magic)
            )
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
            description = "files have a header but no rows"
            request.note("empty_file", part.file_count, description, part.path.name)
    return _unite(filled, request)


def _magic(path: Path) -> bytes:
    if path.suffix.lower() in (".npz", ".npy", ".pt", ".pth", ".pkl", ".pickle"):
        raise AuditError(
            f"{path} holds Python's arrays or objects, and is no table. Load it in Python, and pass "
            "(user_ids, item_ids) or a sparse matrix to bias_audit.audit(); or save a table as Parquet."
        )
    with open_unpacked(path) as file:
        return file.read(4)


def _types(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, str]:
    relation = connection.sql(sql)
    return dict(zip(relation.columns, map(str, relation.types), strict=True))


def _is_packed(path: Path) -> bool:
    with path.open("rb") as packed, open_unpacked(path) as file:
        return packed.read(4) != file.read(4)


def _unpack_parquet(path: Path, request: Request, copy: Path) -> str:
    return str(_unpacked(path, copy.with_suffix(".parquet")))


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
        raise AuditError(f"{path} is a damaged Parquet file. Export it again.") from error


def _partition_column(name: str) -> str:
    value = f"url_decode(regexp_extract(filename, '.*[/\\\\]{name}=([^/\\\\]*)[/\\\\]', 1))"
    return f", nullif({value}, '{NULL_PARTITION}') as {identifier(name)}"


def _read_text(
    connection: duckdb.DuckDBPyConnection, path: Path, magic: bytes, request: Request, copy: Path
) -> str:
    if magic == _OLD_WORKBOOK:
        raise AuditError(f"{path} is an old or locked Excel file. Save it as xlsx or CSV.")
    if magic == _WORKBOOK:
        from .spreadsheets import write_sheet_as_csv  # Slow to import.

        write_sheet_as_csv(_unpacked(path, copy.with_suffix(".xlsx")), copy, request)
    else:
        write_plain_copy(path, copy, request)
    with copy.open(encoding="utf-8") as text:
        is_json = JSON_START.match(text.read(1000))
    if is_json:
        rows = parse_documents(connection, copy, path, request)
        names = connection.sql(rows).columns
        values = ["*", "null::bigint as audit_line"]
    else:
        layout = find_layout(copy, path, request)
        rows = parse_table(connection, copy, path, layout, request)
        names, values = layout.header, renamed_columns(layout, request)
    copy.unlink()
    for name, value in {**partitions_of(path, names), "audit_file": with_addresses(path)}.items():
        values.append(f"nullif({literal(value)}, '{NULL_PARTITION}') as {identifier(name)}")
    return f"select {', '.join(values)} from ({rows})"


def _unite(parts: list[Part], request: Request) -> str:
    """One export of many can fail or change, while the whole still looks sound."""
    names: dict[str, str] = {}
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
        renamings.append(renaming)

    types: dict[str, set[str]] = {}
    for part, renaming in zip(parts, renamings, strict=True):
        for name, kind in part.types.items():
            types.setdefault(renaming.get(name, name).lower(), set()).add(kind)
        for column in request.columns:
            if column["name"] in names and not request.candidates(column, list(part.types)):
                _report_lacking(part, column, request)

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
            f'{part.path} has no column "{request.spelling(column)}", but other files of {request.key} do. '
            "Add it, or leave the file out."
        )
    description = "files lack a column that the others have, and were read without it"
    request.note(
        "missing_column", part.file_count, description, f"{part.path.name}: {column['name']}"
    )
