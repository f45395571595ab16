"""Reads each file of an input as a part: a select of our columns, not yet typed."""

import glob
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..sql_text import file_list, identifier, literal
from . import delimited
from .decoding import write_plain_copy
from .request import Request
from .spreadsheets import write_sheet_as_csv


@dataclass(frozen=True)
class Part:
    path: Path
    sql: str
    types: dict[str, str]
    is_parquet: bool = False
    line_of: Callable[[str, str], int | None] = lambda column, value: None


def find_files(request: Request) -> list[Path]:
    patterns = request.options["path"]
    files: list[Path] = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        path = Path(pattern).expanduser().absolute()
        if path.is_dir():  # As Spark and others write Parquet.
            found = list(path.rglob("*.parquet"))
        elif path.exists():
            found = [path]
        else:
            names = glob.glob(str(Path(pattern).expanduser()), recursive=True)  # noqa: PTH207
            found = [Path(name).absolute() for name in names if Path(name).is_file()]
        if not found:
            raise AuditError(
                f"{request.key}.path is {pattern!r}, but there is no file at {path}. "
                "Correct it; a relative path starts from the folder where dbt runs."
            )
        files += sorted(found)
    return list(dict.fromkeys(files))


def read_parts(
    connection: duckdb.DuckDBPyConnection, request: Request, scratch: Path
) -> list[Part]:
    parts: list[Part] = []
    parquet_files: dict[tuple, list[Path]] = {}
    for number, path in enumerate(find_files(request)):
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            parquet_files.setdefault(_parquet_schema(connection, path), []).append(path)
            continue
        if magic == b"\xd0\xcf\x11\xe0":
            raise AuditError(f"{path} is an old or locked Excel file. Save it as xlsx or CSV.")
        copy = scratch / f"{request.input_name}_{number}.txt"
        (write_sheet_as_csv if magic == b"PK\x03\x04" else write_plain_copy)(path, copy, request)
        with copy.open(encoding="utf-8") as text:
            is_json = re.match(r'\s*(\[\s*)?\{\s*"', text.read(1000))
        parts.append((_json_part if is_json else _text_part)(connection, path, copy, request))
    return parts + [
        _parquet_part(paths, schema, request) for schema, paths in parquet_files.items()
    ]


def _select(values: dict[str, str], relation: str) -> str:
    return f"select {', '.join(f'{sql} as {name}' for name, sql in values.items())} from {relation}"


def _one_row_each(array: str) -> str:
    return f"unnest(case when len({array}) > 0 then {array} else [null] end)"


def _parquet_schema(connection: duckdb.DuckDBPyConnection, path: Path) -> tuple:
    try:
        rows = connection.execute(f"describe from read_parquet({file_list([path])})").fetchall()
    except duckdb.Error as error:
        raise AuditError(f"{path} is a damaged Parquet file. Export it again.") from error
    return tuple((row[0], row[1]) for row in rows)


def _parquet_part(paths: list[Path], schema: tuple, request: Request) -> Part:
    values, types = {}, {}
    for target, position in request.match([name for name, _ in schema], paths[0]).items():
        name, type_name = schema[position]
        is_array = target == "category" and type_name.endswith("[]")
        values[target] = _one_row_each(identifier(name)) if is_array else identifier(name)
        types[target] = type_name
    return Part(paths[0], _select(values, f"read_parquet({file_list(paths)})"), types, True)


def _json_part(
    connection: duckdb.DuckDBPyConnection, path: Path, copy: Path, request: Request
) -> Part:
    relation = f"read_json_objects({file_list([copy])}, format = 'auto')"
    try:
        keys = connection.execute(f"select distinct unnest(json_keys(json)) from {relation}")
        header = sorted(row[0] for row in keys.fetchall())
    except duckdb.Error as error:
        line = re.search(r"in (?:line|record/value) (\d+)", str(error))
        raise AuditError(
            f"{path}{f', near line {line[1]},' if line else ''} is not valid JSON. "
            "Write one whole object per line."
        ) from error
    values = {}
    for target, position in request.match(header, path).items():
        pointer = literal("/" + header[position].replace("~", "~0").replace("/", "~1"))
        values[target] = f"(json ->> {pointer})"
        if target == "category":
            values[target] = _one_row_each(
                f"case when json_type(json, {pointer}) = 'ARRAY' "
                f"then (json -> {pointer})::varchar[] else [{values[target]}] end"
            )
    return Part(path, _select(values, relation), dict.fromkeys(values, "VARCHAR"))


def _text_part(
    connection: duckdb.DuckDBPyConnection, path: Path, copy: Path, request: Request
) -> Part:
    layout = delimited.find_layout(copy, path, request)
    positions = request.match(layout.header, path)
    values = {target: f"c{position}" for target, position in positions.items()}
    is_sequence = "category" in positions and ":token_seq" in layout.header[positions["category"]]
    if is_sequence and "category_separator" not in request.options:
        values["category"] = _one_row_each(f"string_split({values['category']}, ' ')")
    with copy.open(encoding="utf-8") as file:
        skipped = [file.readline().strip() for _ in range(layout.lines_before_data)]
    if titles := [line for line in skipped[: None if "names" in request.options else -1] if line]:
        description = "lines above the table were skipped"
        request.note("skipped_line", len(titles), description, f"{path.name}: {titles[0][:60]}")

    # Parsed once into Parquet, so that a bad line is found now and later passes are quick.
    parsed, first_error = copy.with_suffix(".parquet"), None
    for attempt in filter(None, [layout, layout.without_quotes()]):
        try:
            connection.execute(f"copy ({_select(values, attempt.relation())}) to {literal(parsed)}")
        except duckdb.InvalidInputException as error:
            first_error = first_error or delimited.explain(error, path, layout)
            continue
        return Part(
            path,
            f"select {', '.join(values)} from read_parquet({file_list([parsed])})",
            dict.fromkeys(values, "VARCHAR"),
            line_of=lambda target, value: layout.line_of(positions[target], value),
        )
    raise first_error or AssertionError
