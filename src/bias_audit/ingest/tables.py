"""Makes one typed table of an input's files."""

from pathlib import Path

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..sql_text import file_list, literal
from .numbers import number_sql
from .parts import Part, read_parts
from .request import Column, Request
from .times import time_sql

_CONVERTERS = {"number": number_sql, "whole": number_sql, "time": time_sql}
_EXPECTED = {"number": "a number", "whole": "a whole number", "time": "a date or time"}
_PADDING = " \t\n\r\xa0\u3000\ufeff\u200b"


def load_table(
    connection: duckdb.DuckDBPyConnection, request: Request, scratch: Path, target: Path
) -> str:
    """Return a select of the input. Well-typed Parquet is read where it lies, without a copy."""
    parts = read_parts(connection, request, scratch)
    columns = [c for c in request.columns if any(c.target in part.types for part in parts)]
    if len(parts) > 1:
        _check_alike(connection, request, parts, columns)
    if len(parts) == 1 and _is_ready(parts[0], columns):
        sql = parts[0].sql
    else:
        _convert(connection, request, parts, columns, target)
        names = ", ".join(column.target for column in columns)
        sql = f"select {names} from read_parquet({file_list([target])})"
    if not first_row(connection, f"{sql} limit 1"):
        raise AuditError(
            f"{parts[0].path} has a header but no rows. Check the export that made it."
        )
    return sql


def _check_alike(
    connection: duckdb.DuckDBPyConnection,
    request: Request,
    parts: list[Part],
    columns: list[Column],
) -> None:
    """One export of many can fail or change, while the whole still looks sound."""
    for part in parts:
        if not first_row(connection, f"{part.sql} limit 1"):
            request.note("empty_file", 1, "files have a header but no rows", part.path.name)
        elif lacking := [column.name for column in columns if column.target not in part.types]:
            if "algorithm" in lacking:
                raise AuditError(
                    f'{part.path} has no column "algorithm", but other files of {request.key} do. '
                    "Add it, so that different systems are not audited as one."
                )
            description = "files lack a column that the others have, and were read without it"
            request.note("missing_column", 1, description, f"{part.path.name}: {lacking[0]}")


def _is_ready(part: Part, columns: list[Column]) -> bool:
    types = [(column.kind, part.types[column.target]) for column in columns]
    return part.is_parquet and not any(
        (kind in _CONVERTERS and type_name == "VARCHAR")
        or (kind == "whole" and "INT" not in type_name)
        for kind, type_name in types
    )


def _convert(
    connection: duckdb.DuckDBPyConnection,
    request: Request,
    parts: list[Part],
    columns: list[Column],
    target: Path,
) -> None:
    selects = (
        f"select {number} as part, {', '.join(_cleaned(c, part, request) for c in columns)} "
        f"from ({part.sql})"
        for number, part in enumerate(parts)
    )
    is_filled = " or ".join(f"{column.target} is not null" for column in columns)
    connection.execute("set max_expression_depth = 100000")
    connection.execute(
        f"create or replace view raw as from ({' union all '.join(selects)}) where {is_filled}"
    )
    values = {column.target: column.target for column in columns}
    for column in columns:
        if column.kind in _CONVERTERS:
            values[column.target] = _CONVERTERS[column.kind](connection, request, column)
            _require_readable(connection, request, parts, column, values[column.target])
    typed = ", ".join(f"{sql} as {name}" for name, sql in values.items())
    connection.execute(f"copy (select {typed} from raw) to {literal(target)}")


def _cleaned(column: Column, part: Part, request: Request) -> str:
    if column.target not in part.types:
        return f"null::varchar as {column.target}"
    text = f"trim({column.target}::varchar, {literal(_PADDING)})"
    if column.kind in ("label", "text"):
        # These look the same: an accent as one character or two, and a space that does not break.
        text = f"replace(nfc_normalize({text}), chr(160), ' ')"
    missing = ["", *request.options.get("missing_values", [])]
    if part.types[column.target] in ("FLOAT", "DOUBLE"):
        missing.append("nan")
    for marker in missing:
        text = f"nullif({text}, {literal(marker)})"
    return f"{text} as {column.target}"


def _require_readable(
    connection: duckdb.DuckDBPyConnection,
    request: Request,
    parts: list[Part],
    column: Column,
    converted: str,
) -> None:
    name = column.target
    bad = first_row(
        connection,
        f"select part, {name}, user_id from raw where {name} is not null and ({converted}) is null limit 1",
    )
    if bad:
        part, value = parts[bad[0]], bad[1]
        line = part.line_of(name, value)
        fix = ", set date_format (such as %d/%m/%y)," if column.kind == "time" else ","
        raise AuditError(
            f"{part.path}, {f'line {line}' if line else f'user {bad[2]}'}: {column.name} is "
            f"{value[:60]!r}, which is not {_EXPECTED[column.kind]}. Correct it{fix} "
            f"or list it in {request.key}.missing_values."
        )
