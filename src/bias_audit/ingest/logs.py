"""The columns of a history or of lists that are held as a dict by user, as tuples, as arrays or as a sparse matrix."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import AuditError
from .arrays import as_column, is_sequence, without_tensor


def log_from_mapping(data: Mapping[Any, Any], argument: str) -> dict[str, Any]:
    """Each user has items, or items with a number each: as a dict, a Series or pairs."""
    lists = [without_tensor(own) for own in data.values()]
    series = [own for own in lists if hasattr(own, "iloc") and own.ndim == 1 and len(own)]
    if series and _are_numbers_by_item(series, argument):
        lists = [list(own.items()) for own in lists]
    lists = [_entries(own) for own in lists]
    if not _has_pairs(lists):
        return {"user_id": list(data), "item_id": lists}
    if argument == "interactions" and _is_dense(lists):
        lists = [[pair for pair in own if pair[1] and not np.isnan(pair[1])] for own in lists]
    items, numbers = ([[pair[n] for pair in own or ()] for own in lists] for n in (0, 1))
    # With empty ranks, the scores give the order, and not the places in the dict.
    ranks: dict[str, Any] = {"rank": [[]] * len(items)} if argument == "served_lists" else {}
    return {"user_id": list(data), "item_id": items, **_numbers(numbers, argument), **ranks}


def _entries(own: Any) -> Any:
    if isinstance(own, Mapping):
        return list(own.items())
    if hasattr(own, "columns"):
        return pa.table(own).to_pylist()
    return list(own) if is_sequence(own) or hasattr(own, "__next__") else own


def _has_pairs(lists: Any) -> bool:
    first = next((own[0] for own in lists if isinstance(own, list) and own), None)
    return (
        isinstance(first, tuple | list)
        and len(first) == 2
        and isinstance(without_tensor(first[1]), Real | np.bool_ | None)
    )


def _is_dense(lists: list[Any]) -> bool:
    """Where every user has every item, 0 and NaN mark those that were not chosen."""
    items = [[pair[0] for pair in own or ()] for own in lists]
    return len(items) > 1 and all(own == items[0] for own in items)


def records_for_pairs(column: Any) -> Any:
    """A frame's column of [(item, score)], as records that staging can read."""
    if column.dtype != object or not _has_pairs(column.iloc[:1000]):
        return column
    return [
        [{"item_id": item, "rating": number, "rank": None} for item, number in own]
        if is_sequence(own)
        else None
        for own in column
    ]


def _are_numbers_by_item(series: list[Any], argument: str) -> bool:
    """A Series may hold scores under items, or items under ranks or row numbers."""
    first, name = series[0], str(series[0].name or "").lower()
    if first.dtype.kind not in "iuf" or re.search("(item|id)s?$", name):
        return False
    if re.search("rank|pos", name):
        raise AuditError(
            f"{argument} gives each user a Series of ranks. Pass series.sort_values().index for each."
        )
    if (
        first.index.dtype.kind not in "iu"
        or re.search("(?i)item|id$|score|rating|count|pred", f"{name} {first.index.name}")
        or any((own.dropna() % 1 != 0).any() for own in series)
    ):
        return True
    is_numbered = all(
        (own.index == np.arange(len(own)) + (own.index[0] == 1)).all() for own in series
    )
    if name or (is_numbered and first.dtype.kind != "f"):
        return False
    raise AuditError(
        f"{argument} gives each user a Series of whole numbers, which could be items or their scores. "
        "Pass series.tolist() for items, or series.to_dict() for scores."
    )


def _numbers(values: Any, argument: str) -> dict[str, Any]:
    return dict.fromkeys(["score"] if argument == "served_lists" else ["rating", "weight"], values)


def log_from_rows(rows: list[Any], argument: str) -> dict[str, Any]:
    """(user, item), perhaps with a number and then a time, as in Cornac."""
    if len({len(row) for row in rows}) > 1 or not 2 <= len(rows[0]) <= 4:
        raise AuditError(
            f"{argument} is a list whose rows are not all (user, item), (user, item, number) or "
            "(user, item, number, time). For a row of items for each user, pass {user: items}."
        )
    user_ids, items, *others = map(list, zip(*rows, strict=True))
    columns = log_from_arrays((user_ids, items, *others[:1]), argument)
    if len(others) == 2:
        columns["served_at" if argument == "served_lists" else "occurred_at"] = others[1]
    return columns


def log_from_arrays(parts: tuple[Any, ...], argument: str) -> dict[str, Any]:
    """User ids, then items and perhaps their scores: a row of them for each user, or one of each."""
    if any(hasattr(part, "tocsr") for part in parts):
        return _from_sparse(parts, argument)
    user_ids, items, *numbers = (_rows(without_tensor(part)) for part in parts)
    _refuse_dense_matrix(items, argument)
    columns = {"user_id": user_ids, "item_id": items}
    if numbers:
        return columns | _numbers(numbers[0], argument)
    if argument == "served_lists" and not any(map(is_sequence, items[:1000])):
        import pandas as pd

        users = pd.Series(as_column(user_ids).to_pandas())
        columns["rank"] = users.groupby(users, dropna=False).cumcount() + 1
    return columns


def _rows(part: Any) -> Any:
    if isinstance(part, np.ndarray | pa.Array | pa.ChunkedArray) or hasattr(part, "columns"):
        return np.asarray(part)
    return [_entries(without_tensor(row)) for row in part]


def _refuse_dense_matrix(items: Any, argument: str) -> None:
    """Ids are whole, and padding lies at one end. Staging refuses a matrix of 0 and 1, wherever it comes from."""
    rows = [np.asarray(row) for row in items[:100] if is_sequence(row)]
    rows = [np.nan_to_num(row) for row in rows if row.dtype.kind in "iuf" and row.ndim == 1]
    has_gaps = [
        np.count_nonzero(np.diff(row == 0, prepend=False, append=False)) > 2 for row in rows
    ]
    is_repetitive = [len(np.unique(row)) <= len(row) / 2 for row in rows]
    is_marked = 2 * np.multiply(has_gaps, is_repetitive).sum() > len(rows)
    if is_marked or any((row % 1 != 0).any() for row in rows):
        raise AuditError(
            f"The second part of {argument} seems to be a dense matrix of scores or ratings, and not item ids. "
            "Pass (user_ids, item_ids, scores); or, if it has a column for each item, "
            "scipy.sparse.csr_array(matrix) in its place."
        )


def _from_sparse(parts: tuple[Any, ...], argument: str) -> dict[str, Any]:
    """A row for each user and a column for each item. Where no ids are given, their numbers are the ids."""
    [matrix] = (part.tocsr(copy=True) for part in parts if hasattr(part, "tocsr"))
    matrix.sum_duplicates()
    matrix.data[np.isnan(matrix.data)] = 0
    matrix.eliminate_zeros()
    ids = [as_column(part) for part in parts if not hasattr(part, "tocsr")]
    ids += [pa.array(np.arange(size)) for size in matrix.shape[len(ids) :]]
    if tuple(map(len, ids)) != matrix.shape:
        raise AuditError(
            f"{argument} has a matrix of {matrix.shape[0]} by {matrix.shape[1]}, for {len(ids[0])} user ids and "
            f"{len(ids[1])} item ids. Give an id for each row, or pass the matrix alone if its row numbers are the ids."
        )
    entries = matrix.tocoo()
    columns = {"user_id": ids[0].take(entries.row), "item_id": ids[1].take(entries.col)}
    # A matrix of ones has no ratings, and rating models must not train on it.
    numbers = _numbers(entries.data.astype(float), argument)
    return columns | {n: v for n, v in numbers.items() if n != "rating" or (v != 1).any()}
