"""Turns what Python programs hold into Arrow tables, without changing it."""

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ..errors import AuditError
from .request import distinct_names


def as_table(data: Any, argument: str) -> pa.Table:
    pandas = sys.modules.get("pandas")
    try:
        if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
            return _from_pandas(data.to_frame(data.name or "item_id") if data.ndim == 1 else data)
        if isinstance(data, tuple) and len(data) in (2, 3):
            return _from_arrays(*data)
        if isinstance(data, Mapping):
            is_by_column = any(
                "user" in str(key).lower() or "item" in str(key).lower() for key in list(data)[:1]
            ) and all(isinstance(key, str) and not any(c.isdigit() for c in key) for key in data)
            columns = (
                data
                if is_by_column
                else {"user_id": list(data), "item_id": list(map(list, data.values()))}
            )
            return _table(list(columns), [_column(values) for values in columns.values()])
        data = (
            data.collect() if hasattr(data, "collect_schema") and hasattr(data, "collect") else data
        )
        if hasattr(data, "__arrow_c_stream__"):
            table = pa.table(data)
            return _table(table.column_names, table.columns)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise AuditError(f"{argument} cannot be read as a table: {error}") from error
    raise AuditError(
        f"{argument} is a {type(data).__name__}. Pass a path, a pandas, Polars or Arrow table, a DuckDB "
        "relation, {user: items}, or (user_ids, item_ids) with a row of items for each user."
    )


def _table(names: list[Any], columns: list[Any]) -> pa.Table:
    return pa.table(columns, names=distinct_names(list(map(str, names))))


def _from_pandas(frame: Any) -> pa.Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [frame.index.get_level_values(name).to_series() for name in levels]
    columns += [frame.iloc[:, position] for position in range(frame.shape[1])]
    columns = [c.dt.to_timestamp() if str(c.dtype).startswith("period") else c for c in columns]
    return _table([*levels, *frame.columns], [_column(column) for column in columns])


def _from_arrays(user_ids: Any, *grids: Any) -> pa.Table:
    """As `implicit` returns them: a row of items, and perhaps of scores, for each user."""
    import numpy as np

    def rows(grid: Any) -> Any:
        if isinstance(grid, np.ndarray) and grid.ndim == 2:
            return pa.FixedSizeListArray.from_arrays(_column(grid.ravel()), grid.shape[1])
        return _column(list(map(list, grid)))

    columns = [_column(user_ids), *map(rows, grids)]
    return _table(["user_id", "item_id", "score"][: len(columns)], columns)


def _column(values: Any) -> Any:
    try:
        array = pa.array(values, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type)
        if not isinstance(kind, pa.BaseExtensionType) or array.type == pa.uuid():
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    # Values of mixed or unusual types are read as a CSV file would show them.
    rows = [_text(value) for value in values]
    if any(isinstance(row, list) for row in rows):
        rows = [[row] if isinstance(row, str) else row for row in rows]
    return pa.array(rows)


def _text(value: Any) -> Any:
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [None if (text := _text(entry)) is None else str(text) for entry in value]
    text = str(value)
    return None if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text
