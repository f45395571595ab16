"""SQL that reads numbers as people write them. It gives null for what is not a number."""

import duckdb

from ..database import first_row
from ..errors import AuditError
from .request import Column, Request

NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def number_sql(connection: duckdb.DuckDBPyConnection, request: Request, column: Column) -> str:
    text = f"translate({column.target}, '０１２３４５６７８９．−', '0123456789.-')"
    if not first_row(
        connection, f"from raw where strlen({column.target}) != length({column.target}) limit 1"
    ):
        text = column.target
    stated = request.options.get("decimal")
    decimal = stated or _decimal_mark(connection, request, column)
    if stated:
        separator = "," if decimal == "." else "."
        is_grouped = rf"regexp_full_match({text}, '[-+]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+([{decimal}]\d+)?')"
        text = f"if({is_grouped}, replace({text}, '{separator}', ''), {text})"
    if decimal == ",":
        text = f"replace({text}, ',', '.')"
    number = f"try_cast({text} as double)"
    is_valid = f"regexp_full_match({text}, '{NUMBER}') and isfinite({number})"
    if column.kind == "whole":
        is_valid += f" and {number} = round({number}) and abs({number}) < 2e9"
    return f"case when {is_valid} then {number} end"


def _decimal_mark(connection: duckdb.DuckDBPyConnection, request: Request, column: Column) -> str:
    name = column.target
    doubtful, has_plain_comma, has_point = first_row(
        connection,
        rf"""select
            min({name}) filter (regexp_full_match({name}, '[-+]?[1-9]\d{{0,2}}([,.]\d{{3}})*,\d{{3}}(\.\d+)?')),
            bool_or(regexp_full_match({name}, '[-+]?(\d*,(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}}),\d+)([eE][-+]?\d+)?')),
            bool_or(regexp_full_match({name}, '[-+]?[1-9]\d{{0,2}}\.\d{{3}}'))
        from raw where contains({name}, ',') or contains({name}, '.')""",
    )
    if (doubtful and not has_plain_comma) or (has_plain_comma and has_point):
        raise AuditError(
            f"In {request.options['path']}, {column.name} has values like {doubtful or '1.234'}, "
            f'where the mark could part decimals or thousands. Set {request.key}.decimal to "," or ".".'
        )
    return "," if has_plain_comma else "."
