"""The one place where scores become lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array, issparse

from ..errors import AuditError
from .kernels import kernel

# Fixed, because BLAS may round differently for another block shape.
_SCORES_PER_BLOCK = 1_000_000


class Scorer(Protocol):
    def score(self, user_indices: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Lists:
    """One row per user, best first. Item -1 marks the unused end of a short list."""

    items: np.ndarray
    scores: np.ndarray

    def cut(self, length: int) -> "Lists":
        return Lists(self.items[:, :length].copy(), self.scores[:, :length].copy())


def blocks(rows: np.ndarray, column_count: int) -> Iterator[np.ndarray]:
    size = max(16, _SCORES_PER_BLOCK // column_count)
    for start in range(0, len(rows), size):
        yield rows[start : start + size]


def recommend(model: Scorer, history: csr_array, length: int) -> Lists:
    """The best unseen items for each user who has a history. Ties go to the lower index."""
    user_count, item_count = history.shape
    lists = Lists(np.full((user_count, length), -1, np.int32), np.zeros((user_count, length)))
    for users in blocks(np.flatnonzero(np.diff(history.indptr)), item_count):
        scores = _checked(model.score(users), (len(users), item_count))
        best_columns(scores, users, history.indptr, history.indices, lists.items, lists.scores)
    return lists


def _checked(scores: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    scores = scores.toarray() if issparse(scores) else np.asarray(scores)  # type: ignore[attr-defined]
    if scores.shape != shape:
        raise AuditError(
            f"score() returned shape {scores.shape}. "
            f"Return one row per user and one column per item: {shape}."
        )
    scores = np.ascontiguousarray(scores, np.float32 if scores.dtype == np.float32 else np.float64)
    if not scores.max() < np.inf:  # Also true of NaN.
        raise FloatingPointError
    return scores


@kernel
def best_columns(
    scores: np.ndarray,
    rows: np.ndarray,
    skip_starts: np.ndarray,
    skip_columns: np.ndarray,
    columns_out: np.ndarray,
    scores_out: np.ndarray,
) -> None:
    """Write each row's best columns to row `rows[i]` of the outputs, less those to skip."""
    length = columns_out.shape[1]
    is_skipped = np.zeros(scores.shape[1], np.bool_)
    for position in range(len(rows)):
        row, row_scores = rows[position], scores[position]
        skipped = skip_columns[skip_starts[row] : skip_starts[row + 1]]
        for column in skipped:
            is_skipped[column] = True
        columns, best = columns_out[row], scores_out[row]
        count, threshold = 0, -np.inf
        for column in range(len(row_scores)):
            score = row_scores[column]
            if score > threshold and not is_skipped[column]:
                slot = min(count, length - 1)
                while slot > 0 and best[slot - 1] < score:
                    best[slot], columns[slot] = best[slot - 1], columns[slot - 1]
                    slot -= 1
                best[slot], columns[slot] = score, column
                count += 1
                if count >= length:
                    threshold = best[length - 1]
        for column in skipped:
            is_skipped[column] = False
