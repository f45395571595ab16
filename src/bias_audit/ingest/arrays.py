"""Turns one column of a Python program into an Arrow array."""

import re
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pyarrow as pa


def is_sequence(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Sized) and not is_single


def without_tensor(value: Any) -> Any:
    """PyTorch's and JAX's arrays, on any device, as Python's own lists and numbers."""
    is_tensor = hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray | pa.Array)
    return (
        (value if hasattr(value, "tolist") else np.asarray(value)).tolist() if is_tensor else value
    )


def as_column(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    values = without_tensor(values)
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(as_column(values.ravel()), values.shape[1])
    try:
        array = pa.array(values, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type)
        if not isinstance(kind, pa.BaseExtensionType) or str(array.type) == "extension<arrow.uuid>":
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    # Values of mixed or unusual types are read as a CSV file would show them.
    rows = [_text(value) for value in values]
    if any(isinstance(row, list) for row in rows):
        rows = [[row] if isinstance(row, str) else row for row in rows]
    return pa.array(rows)


def _text(value: Any) -> Any:
    if is_sequence(value := without_tensor(value)):
        return [None if (text := _text(entry)) is None else str(text) for entry in value]
    text = str(value)
    return None if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text


def with_plain_types(array: Any) -> Any:
    """DuckDB cannot read 16-bit floats, 256-bit decimals, records with no field, or every union."""
    if not re.search("halffloat|decimal256|struct<>|union<", str(array.type)):
        return array
    if (kind := _plain(array.type)) is None:
        return pa.nulls(len(array), pa.string())
    try:
        return array.cast(kind)
    except pa.ArrowException:
        return pa.array([None if v is None else str(v) for v in array.to_pylist()], pa.string())


def _plain(kind: pa.DataType) -> pa.DataType | None:
    """None for a type that can hold nothing."""
    if pa.types.is_struct(kind):
        fields = [(field.name, own) for field in kind if (own := _plain(field.type)) is not None]
        return pa.struct(fields) if fields else None
    if hasattr(kind, "value_field"):
        return None if (own := _plain(kind.value_type)) is None else pa.large_list(own)
    if pa.types.is_float16(kind):
        return pa.float32()
    return pa.string() if re.search("decimal256|union<|struct<>", str(kind)) else kind
