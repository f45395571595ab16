"""Yardsticks that ignore the user's taste."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..protocol import TrainingData


@dataclass
class MostPopular:
    """An item's score is its number of training interactions."""

    def fit(self, data: TrainingData) -> Self:
        history = data.interactions
        self._counts = np.bincount(history.indices, minlength=history.shape[1]).astype(np.float32)
        return self

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return np.tile(self._counts, (len(user_indices), 1))


@dataclass
class Random:
    """Uniform scores, so lists mirror the catalogue."""

    def fit(self, data: TrainingData) -> Self:
        self._seed, self._item_count = data.seed, data.interactions.shape[1]
        return self

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        # A generator per user keeps the scores independent of how users are batched.
        generators = (np.random.default_rng([self._seed, user]) for user in user_indices)
        return np.array([generator.random(self._item_count) for generator in generators])
