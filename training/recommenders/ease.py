"""A linear item-to-item model with a closed form (Steck, 2019)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv

from ..protocol import TrainingData
from ..top_n import blocks


@dataclass
class Ease:
    """Memory grows as items squared."""

    regularization: float = 250.0

    def fit(self, data: TrainingData) -> Self:
        self._history = data.interactions
        item_count = self._history.shape[1]
        by_item = self._history.T.tocsr()
        gram = np.empty((item_count, item_count))
        for items in blocks(np.arange(item_count), item_count):
            gram[items] = (by_item[items] @ self._history).toarray()
        gram[np.diag_indices(item_count)] += self.regularization
        precision = inv(gram.T, overwrite_a=True)  # The transpose lets LAPACK work in place.
        precision /= -precision.diagonal()
        np.fill_diagonal(precision, 0.0)  # No item may predict itself.
        self._weights = np.ascontiguousarray(precision, np.float32)
        return self

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return self._history[user_indices] @ self._weights
