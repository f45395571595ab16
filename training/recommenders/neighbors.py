"""Nearest-neighbour recommenders, with cosine similarity over whole rating vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..kernels import kernel
from ..protocol import TrainingData
from ..top_n import best_columns, blocks
from .shared import ratings_or_ones


@dataclass
class UserKnn:
    """Sums the similarities of those among the user's nearest users who have the item."""

    neighbors: int = 50

    def fit(self, data: TrainingData) -> Self:
        self._history = data.interactions
        self._nearest = nearest_rows(ratings_or_ones(data), self.neighbors)
        return self

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return _positive_product(self._nearest, self._history, user_indices)


@dataclass
class ItemKnn:
    """Sums the similarities of those among the item's nearest items that the user has."""

    neighbors: int = 50

    def fit(self, data: TrainingData) -> Self:
        self._history = data.interactions
        nearest = nearest_rows(ratings_or_ones(data).T.tocsr(), self.neighbors)
        self._is_near_to = nearest.T.tocsr()
        return self

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return _positive_product(self._history, self._is_near_to, user_indices)


def nearest_rows(vectors: csr_array, count: int) -> csr_array:
    """Each row's positive cosine similarities to its `count` nearest other rows."""
    row_count = vectors.shape[0]
    count = min(count, row_count)
    norms = np.sqrt(vectors.power(2).sum(axis=1))
    unit = vectors.copy()
    unit.data /= np.repeat(np.where(norms > 0, norms, 1), np.diff(unit.indptr))
    transposed = unit.T.tocsr()
    nearest, similarities = np.full((row_count, count), -1, np.int32), np.zeros((row_count, count))
    itself = np.arange(row_count + 1, dtype=np.int32)
    for rows in blocks(np.arange(row_count), row_count):
        block = _positive_product(unit, transposed, rows)
        best_columns(block, rows, itself, itself, nearest, similarities)
    is_found = nearest >= 0
    starts = np.concatenate([[0], np.cumsum(is_found.sum(axis=1))]).astype(np.int32)
    entries = (similarities[is_found].astype(np.float32), nearest[is_found], starts)
    return csr_array(entries, shape=(row_count, row_count))


def _positive_product(left: csr_array, right: csr_array, rows: np.ndarray) -> np.ndarray:
    """Some rows of left @ right, dense, with -inf where there is no evidence.

    Listing such items would pad the list in order of id, which is a bias of our own.
    """
    product = np.zeros((len(rows), right.shape[1]), np.float32)
    _multiply(_parts(left), _parts(right), rows, product)
    return product


def _parts(matrix: csr_array) -> tuple[np.ndarray, ...]:
    # Unsigned indices spare numba its check for negative ones.
    return matrix.indptr, matrix.indices.view(f"u{matrix.indices.itemsize}"), matrix.data


@kernel
def _multiply(left: tuple, right: tuple, rows: np.ndarray, product: np.ndarray) -> None:
    # scipy would build a sparse result in two passes, though these rows are nearly full.
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    for position, row in enumerate(rows):
        sums = product[position]
        for entry in range(left_starts[row], left_starts[row + 1]):
            middle, weight = left_columns[entry], left_values[entry]
            start, end = right_starts[middle], right_starts[middle + 1]
            columns, values = right_columns[start:end], right_values[start:end]
            for index in range(len(columns)):
                sums[columns[index]] += weight * values[index]
        for column in range(len(sums)):
            sums[column] = sums[column] if sums[column] > 0 else np.float32(-np.inf)
