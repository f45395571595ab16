"""Pieces that several recommenders use."""

import numpy as np
from scipy.sparse import csr_array

from ..protocol import TrainingData


def ratings_or_ones(data: TrainingData) -> csr_array:
    """The ratings if every pair has one. A mix of stars and ones would have no meaning."""
    if data.ratings is not None and data.ratings.nnz == data.interactions.nnz:
        return data.ratings
    return data.interactions


def ones_like(matrix: csr_array) -> csr_array:
    return csr_array((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)


class FactorModel:
    """Scores are dot products of user and item factors."""

    user_factors: np.ndarray
    item_factors: np.ndarray

    def keep(self, user_factors: np.ndarray, item_factors: np.ndarray) -> None:
        if not (np.isfinite(user_factors).all() and np.isfinite(item_factors).all()):
            raise FloatingPointError
        self.user_factors, self.item_factors = user_factors, item_factors

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return self.user_factors[user_indices] @ self.item_factors.T
