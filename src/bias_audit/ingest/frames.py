"""Turns what Python programs hold into Arrow tables, without changing it."""

import sys
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa

from ..errors import AuditError
from .arrays import as_column, is_sequence, with_plain_types
from .logs import log_from_arrays, log_from_mapping, log_from_rows, records_for_pairs
from .request import distinct_names, fold

_IDS = {"items": "item_id", "users": "user_id"}


def as_table(data: Any, argument: str, names: Collection[str] = (), label: str = "") -> pa.Table:
    """`names` are the user's own for our columns, and `label` is what the values of {id: value} are."""
    try:
        columns = _columns(data, argument, names, label)
        if columns is not None:
            arrays = [with_plain_types(as_column(values)) for _, values in columns]
            return pa.table(arrays, names=distinct_names([str(name) for name, _ in columns]))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise AuditError(f"{argument} cannot be read as a table: {error}") from error
    shapes = (
        f"or {{id: {label or 'value'}}}"
        if argument in _IDS
        else "{user: items}, a list of (user, item, number), (user_ids, item_ids) with a row of items for each user, "
        "or a sparse matrix"
    )
    raise AuditError(
        f"{argument} is a {type(data).__name__}. Pass a path, a pandas table, anything with Arrow's stream "
        f"interface (Polars, DuckDB, Ibis, Spark 4), {shapes}."
    )


def _columns(
    data: Any, argument: str, names: Collection[str], label: str
) -> list[tuple[Any, Any]] | None:
    pandas, is_log = sys.modules.get("pandas"), argument not in _IDS
    if pandas and isinstance(data, pandas.Series):
        data = data.to_frame(data.name or ("item_id" if is_log else label))
        data = data if any(data.index.names) else data.rename_axis(_IDS.get(argument, "user_id"))
    if pandas and isinstance(data, pandas.DataFrame):
        columns = _from_pandas(data)
        return [(name, records_for_pairs(own) if is_log else own) for name, own in columns]
    if isinstance(data, Mapping):
        if _is_by_column(data, names):
            return list(data.items())
        if is_log:
            return list(log_from_mapping(data, argument).items())
        return _from_labels(data, argument, label)
    if is_log and (hasattr(data, "tocsr") or (isinstance(data, tuple) and len(data) in (2, 3))):
        return list(log_from_arrays(data if isinstance(data, tuple) else (data,), argument).items())
    if (
        is_log
        and isinstance(data, list)
        and data
        and all(isinstance(r, tuple | list) for r in data)
    ):
        return list(log_from_rows(data, argument).items())
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # Polars' lazy frame.
        data = data.collect()
    elif hasattr(data, "toArrow"):  # Spark's frame, which has no stream in 4.0.
        data = data.toArrow()
    if hasattr(data, "__arrow_c_stream__"):
        table = pa.table(data)
        return list(zip(table.column_names, table.columns, strict=True))
    return None


def _from_pandas(frame: Any) -> list[tuple[Any, Any]]:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [frame.index.get_level_values(name).to_series() for name in levels]
    columns += [frame.iloc[:, position] for position in range(frame.shape[1])]
    columns = [c.dt.to_timestamp() if str(c.dtype).startswith("period") else c for c in columns]
    return list(zip([*levels, *frame.columns], columns, strict=True))


def _is_by_column(data: Mapping[Any, Any], names: Collection[str]) -> bool:
    if not all(isinstance(key, str) and is_sequence(values) for key, values in data.items()):
        return False
    keys = list(map(fold, data))
    return not {"userid", "itemid", *map(fold, names)}.isdisjoint(keys) or (
        any("user" in key or "item" in key for key in keys[:1])
        and not any(character.isdigit() for key in keys for character in key)
        and len({len(values) for values in data.values()}) == 1
    )


def _from_labels(data: Mapping[Any, Any], argument: str, label: str) -> list[tuple[Any, Any]]:
    """{id: value}, or {id: {column: value}}."""
    if not label and not all(isinstance(value, Mapping) for value in data.values()):
        raise AuditError(
            f"{argument} gives each id one value, but the audit names several of its columns. "
            'Write {id: {"column": value}}.'
        )
    rows = [value if isinstance(value, Mapping) else {label: value} for value in data.values()]
    names = dict.fromkeys(name for row in rows for name in row if name != _IDS[argument])
    return [(_IDS[argument], list(data)), *((n, [row.get(n) for row in rows]) for n in names)]
