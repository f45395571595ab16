"""What a recommender receives and must offer. This module is public."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class TrainingData:
    """One fold's training rows. Matrices are users by items, each sorted by id as text."""

    interactions: csr_array
    """1.0 for each training pair."""

    ratings: csr_array | None
    """The rating of each training pair that has one; None when none has."""

    seed: int

    user_ids: tuple[str, ...] = ()
    item_ids: tuple[str, ...] = ()

    threads: int = 1
    """How many cores this fit may use. Its scores should not depend on that."""
    item_categories: csr_array | None = None
    """Items by `categories`: how much each counts in each. None unless `category_by` is a column."""
    categories: tuple[str, ...] = ()
    user_attributes: dict[str, np.ndarray] = field(default_factory=dict)
    """Each user's label, for each column of `users` that an experiment groups by."""
    times: csr_array | None = None
    """Each training pair's first time, in seconds since 1970 UTC or NaN; None when none has one."""


class Recommender(Protocol):
    """Takes its settings as keyword arguments. With `is_deterministic = True`, it trains for one seed only."""

    def fit(self, data: TrainingData) -> object: ...

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        """One row per user, one column per item. Higher ranks first; -inf is never listed."""
        ...
