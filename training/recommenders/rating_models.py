"""Models that predict ratings by SGD: biased matrix factorisation and SVD++ (Koren, 2008)."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ...errors import AuditError
from ..kernels import fixed_width, starting_factors, vector_kernel
from ..protocol import TrainingData
from .shared import FactorModel


class Parameters(NamedTuple):
    user_biases: np.ndarray
    item_biases: np.ndarray
    users: np.ndarray
    items: np.ndarray
    implicit: np.ndarray
    """SVD++'s y: what having an item, whatever its rating, says about a user."""


@dataclass
class BiasedMf(FactorModel):
    """Mean + user bias + item bias + p_u . q_i, fitted to the observed ratings."""

    factors: int = 20
    epochs: int = 100
    learning_rate: float = 0.002
    regularization: float = 0.01
    initial_deviation: float = 0.001

    has_implicit_factors: ClassVar[bool] = False

    def fit(self, data: TrainingData) -> Self:
        if data.ratings is None:
            raise AuditError(
                "it predicts ratings, and the training rows have none. "
                "Map a `rating` column in audit_inputs.interactions, or remove this algorithm."
            )
        ratings = data.ratings
        user_count, item_count = ratings.shape
        generator = np.random.default_rng(data.seed)
        fitted = Parameters(
            np.zeros(user_count, np.float32),
            np.zeros(item_count, np.float32),
            *(
                starting_factors(generator, count, self.factors, self.initial_deviation)
                for count in (user_count, item_count, item_count)
            ),
        )
        mean = np.float32(ratings.data.mean(dtype=np.float64))
        rows = (ratings.indptr, ratings.indices.astype(np.uint32), ratings.data - mean)
        lengths = np.diff(ratings.indptr)
        rate, penalty = np.float32(self.learning_rate), np.float32(self.regularization)
        width = fixed_width(fitted.users.shape[1])
        for _ in range(self.epochs):
            order = generator.permutation(np.flatnonzero(lengths))
            run_epoch(rows, order, *fitted, rate, penalty, self.has_implicit_factors, width)

        tastes = fitted.users
        if self.has_implicit_factors:
            rated = type(ratings)(
                (np.ones_like(ratings.data), ratings.indices, ratings.indptr), ratings.shape
            )
            scale = np.sqrt(np.maximum(lengths, 1), dtype=np.float32)
            tastes = tastes + rated @ fitted.implicit / scale[:, None]
        # Two more factors carry the biases, so that scoring is one matrix product.
        self.keep(
            np.column_stack([tastes, mean + fitted.user_biases, np.ones(user_count, np.float32)]),
            np.column_stack([fitted.items, np.ones(item_count, np.float32), fitted.item_biases]),
        )
        return self


@dataclass
class SvdPlusPlus(BiasedMf):
    """As BiasedMf, with p_u + sum(y_j) / sqrt(n_u) over the user's n_u rated items for p_u."""

    has_implicit_factors: ClassVar[bool] = True


@vector_kernel
def run_epoch(
    rows: tuple,
    order: np.ndarray,
    user_biases: np.ndarray,
    item_biases: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    implicit: np.ndarray,
    rate: np.float32,
    penalty: np.float32,
    has_implicit_factors: bool,
    width: tuple,
) -> None:
    """One SGD step per rating, user by user.

    Every y_j of a user takes the same step, so we follow only z = sum(y_j) / sqrt(n) and update
    the y_j after the user's last rating. The result equals updating them at every rating.
    """
    starts, rated_items, residuals = rows
    kept = np.float32(1) - rate * penalty
    z_start = np.zeros(len(width), np.float32)
    taste = np.zeros(len(width), np.float32)
    for user in order:
        rated = rated_items[starts[user] : starts[user + 1]]
        targets = residuals[starts[user] : starts[user + 1]]
        scale = np.float32(len(rated) ** -0.5)
        if has_implicit_factors:
            z_start[:] = 0
            for item in rated:
                for k in range(len(width)):
                    z_start[k] += scale * implicit[item, k]
        # p and z receive the same gradient, so their sum moves at twice the rate.
        parts = np.float32(2 if has_implicit_factors else 1)
        for k in range(len(width)):
            taste[k] = users[user, k] + z_start[k]
        bias = user_biases[user]
        for index in range(len(rated)):
            item = rated[index]
            prediction = np.float32(0)
            for k in range(len(width)):
                prediction += taste[k] * items[item, k]
            step = rate * (targets[index] - item_biases[item] - bias - prediction)
            bias = kept * bias + step
            item_biases[item] = kept * item_biases[item] + step
            for k in range(len(width)):
                p, q = taste[k], items[item, k]
                taste[k] = kept * p + parts * step * q
                items[item, k] = kept * q + step * p
        user_biases[user] = bias
        decay = np.float32(kept ** len(rated))
        for k in range(len(width)):
            moved = (taste[k] - decay * (users[user, k] + z_start[k])) / parts
            users[user, k] = decay * users[user, k] + moved
            taste[k] = scale * moved
        if has_implicit_factors:
            for item in rated:
                for k in range(len(width)):
                    implicit[item, k] = decay * implicit[item, k] + taste[k]
