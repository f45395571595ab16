"""Alternating least squares for ranking (Takács and Tikk, 2012).

The loss is the sum over users u, their items i and all items j of
s_j (p_u . (q_i - q_j) - (r_ui - r_uj))^2, plus regularization (|P|^2 + |Q|^2).
An unrated r is 0, and the weights s sum to 1.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..kernels import kernel
from ..protocol import TrainingData
from ..top_n import blocks
from .shared import FactorModel, ones_like, ratings_or_ones


@dataclass
class RankAls(FactorModel):
    factors: int = 10
    epochs: int = 20
    regularization: float = 0.01
    support_weights: bool = False
    """Weigh the compared item j by its number of interactions, rather than equally."""

    def fit(self, data: TrainingData) -> Self:
        ratings = ratings_or_ones(data)
        item_count = ratings.shape[1]
        support = np.bincount(ratings.indices, minlength=item_count)
        weights = support if self.support_weights else np.ones(item_count)
        loss = RankingLoss(ratings, weights / weights.sum(), self.regularization)
        items = np.random.default_rng(data.seed).normal(0.0, 0.1, (item_count, self.factors))
        for _ in range(self.epochs):
            users = loss.best_users(items)
            items = loss.better_items(users, items)
        self.keep(users, items)
        return self


class RankingLoss:
    """The two alternating steps. Each costs interactions x factors^2."""

    def __init__(self, ratings: csr_array, weights: np.ndarray, penalty: float) -> None:
        self.ratings = ratings.astype(np.float64)
        self.rated = ones_like(self.ratings)
        self.weights, self.penalty = weights, penalty
        self.counts = np.diff(ratings.indptr).astype(np.float64)[:, None]
        self.rating_sums = self.ratings.sum(axis=1)[:, None]
        self.rating_means = (self.ratings @ weights)[:, None]

    def best_users(self, items: np.ndarray) -> np.ndarray:
        """The exact minimiser for fixed items."""
        factor_count = items.shape[1]
        weighted = self.weights[:, None] * items
        mean_item, item_gram = weighted.sum(axis=0), weighted.T @ items
        sums = self.rated @ items
        targets = (
            self.ratings @ items
            - sums * self.rating_means
            - mean_item * self.rating_sums
            + self.counts * (self.ratings @ weighted)
        )
        users, products = np.empty_like(targets), _outer_products(items)
        for rows in blocks(np.arange(len(users)), factor_count**2):
            cross = sums[rows, :, None] * mean_item
            hessians = _symmetric(self.rated[rows[0] : rows[-1] + 1] @ products, factor_count)
            hessians += self.counts[rows, :, None] * item_gram - cross - cross.transpose(0, 2, 1)
            hessians += self.penalty * np.eye(factor_count)
            users[rows] = np.linalg.solve(hessians, targets[rows, :, None])[:, :, 0]
        return users

    def better_items(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Move each item in turn to its exact minimiser, given the users and the other items."""
        factor_count, weights = users.shape[1], self.weights[:, None]
        products = np.zeros((len(items), factor_count * (factor_count + 1) // 2))
        for rows in blocks(np.arange(len(users)), factor_count):
            products += self.rated[rows[0] : rows[-1] + 1].T @ _outer_products(users[rows])
        grams = _symmetric(products, factor_count)
        user_gram = (self.counts * users).T @ users
        hessians = (1 - 2 * weights[:, :, None]) * grams + weights[:, :, None] * user_gram
        hessians += self.penalty * np.eye(factor_count)
        targets = (
            self.ratings.T @ users
            - self.rated.T @ (self.rating_means * users)
            + weights * (self.ratings.T @ (self.counts * users))
        )
        errors = np.sum(users * (self.rated @ items), axis=1) - self.rating_sums[:, 0]
        items = items.copy()
        mean_item, error_sum = self.weights @ items, errors @ users
        _sweep(items, np.linalg.inv(hessians), grams, targets, self.weights, mean_item, error_sum)
        return items


def _outer_products(factors: np.ndarray) -> np.ndarray:
    """The upper triangle of each row's outer product with itself."""
    first, second = np.triu_indices(factors.shape[1])
    return np.ascontiguousarray(factors[:, first] * factors[:, second])


def _symmetric(triangles: np.ndarray, size: int) -> np.ndarray:
    first, second = np.triu_indices(size)
    positions = np.empty((size, size), np.intp)
    positions[first, second] = positions[second, first] = np.arange(len(first))
    return np.take(triangles, positions, axis=1)


@kernel
def _sweep(
    items: np.ndarray,
    inverses: np.ndarray,
    grams: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    mean_item: np.ndarray,
    error_sum: np.ndarray,
) -> None:
    """Items meet only in `mean_item` and `error_sum`, so each leaves both, moves and rejoins."""
    size = items.shape[1]
    target = np.empty(size)
    for item in range(len(items)):
        weight, gram, factors = weights[item], grams[item], items[item]
        for a in range(size):
            mean_item[a] -= weight * factors[a]
            error_sum[a] -= _dot(gram[a], factors)
        for a in range(size):
            target[a] = targets[item, a] + _dot(gram[a], mean_item) + weight * error_sum[a]
        for a in range(size):
            factors[a] = _dot(inverses[item, a], target)
        for a in range(size):
            mean_item[a] += weight * factors[a]
            error_sum[a] += _dot(gram[a], factors)


@kernel
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
