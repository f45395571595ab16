"""SQL that reads times as people write them, as UTC. It gives null for what is not a time."""

import duckdb

from ..database import first_row
from ..errors import AuditError
from ..sql_text import literal
from .numbers import NUMBER
from .request import Column, Request

_NUMERIC_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"
_CLOCKS = ("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%a %d %b %Y")
_SPELLINGS = [date + clock for date in ("%Y-%m-%d", *_NAMED_MONTHS) for clock in _CLOCKS]
_KEYWORDS = ("day_first", "month_first", "epoch", "excel")


def time_sql(connection: duckdb.DuckDBPyConnection, request: Request, column: Column) -> str:
    name, stated = column.target, request.options.get("date_format")
    if stated and stated not in _KEYWORDS:
        return _by_pattern(connection, request, name, stated)
    number = f"try_cast(replace({name}, ',', '.') as double)"
    is_number = f"regexp_full_match(replace({name}, ',', '.'), '{NUMBER}')"
    part = "try_cast(regexp_extract({}, '{}', {}) as integer)".format
    first, second = part(name, _NUMERIC_DATE, 1), part(name, _NUMERIC_DATE, 2)
    lowest, highest, day_first, month_first, doubtful = first_row(
        connection,
        f"""select
            min({number}), max({number}),
            min({name}) filter ({first} > 12), min({name}) filter ({second} > 12),
            min({name}) filter ({first} != {second})
        from raw""",
    )
    where = f"In {request.options['path']}, {column.name}"
    if (
        stated not in ("day_first", "month_first")
        and doubtful
        and bool(day_first) == bool(month_first)
    ):
        example = f"both {day_first} and {month_first}" if day_first else f"dates like {doubtful}"
        raise AuditError(
            f"{where} has {example}, which could start with the day or the month. "
            f"Set {request.key}.date_format to day_first or month_first."
        )
    if not stated and lowest is not None and lowest > 20_000 and highest < 80_000:
        raise AuditError(
            f"{where} has numbers like {lowest:g}, which could be spreadsheet days or seconds. "
            f"Set {request.key}.date_format to excel or epoch."
        )
    is_day_first = stated == "day_first" or (stated != "month_first" and day_first)
    order = r"\3-\2-\1" if is_day_first else r"\3-\1-\2"
    text = (
        f"regexp_replace({name}, '{_NUMERIC_DATE}', '{order}')" if doubtful or not highest else name
    )
    return (
        f"case when {is_number} then {_from_number(name, number, stated, lowest, highest)} "
        f"else {_from_text(text)} end"
    )


def _from_number(name: str, number: str, stated: str | None, lowest: float, highest: float) -> str:
    if stated == "excel":
        return f"try(make_timestamp(round(({number} - 25569) * 86400)::bigint * 1000000))"
    # As epoch times, these would lie in August 1970 or past the year 2500.
    for scale, pattern in ((1, "%Y%m%d"), (10**6, "%Y%m%d%H%M%S")):
        if not stated and lowest and 19_000_000 * scale < lowest <= highest < 21_010_000 * scale:
            return f"try_strptime({name}, '{pattern}')"
    # Seconds reach 1e11 in the year 5138; milli-, micro- and nanoseconds passed it by 1974.
    unit = f"case when {number} < 1e11 then 1e6 when {number} < 1e14 then 1e3 when {number} < 1e17 then 1 else 1e-3 end"
    return f"try(make_timestamp(({number} * {unit})::bigint))"


def _from_text(text: str) -> str:
    # DuckDB alone would read 03-04-26 as the year 3.
    iso = rf"regexp_replace({text}, '^(\d{{4}})[/.](\d+)[/.](\d+)', '\1-\2-\3')"
    has_year_first = (
        rf"regexp_matches({iso}, '^\d{{4}}-') and not regexp_matches({iso}, '(?i)[ap]m$')"
    )
    spelt = (
        f"try_strptime(regexp_replace(replace({iso}, ',', ''), ' (GMT|UTC)$', ''), {_SPELLINGS})"
    )
    return f"""coalesce(
        case when {has_year_first} then try_cast({iso} as timestamptz)::timestamp end,
        case when year({spelt}) >= 1000 then {spelt} end)"""


def _by_pattern(
    connection: duckdb.DuckDBPyConnection, request: Request, name: str, pattern: str
) -> str:
    try:
        connection.execute(f"select try_strptime('', {literal(pattern)})")
        is_valid = "%" in pattern
    except duckdb.Error:
        is_valid = False
    if not is_valid:
        raise AuditError(
            f"{request.key}.date_format is {pattern!r}. "
            f"Use one of {', '.join(_KEYWORDS)}, or a pattern such as %d/%m/%y."
        )
    return f"try_strptime({name}, {literal(pattern)})::timestamp"
