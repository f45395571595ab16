"""Models that predict ratings by SGD: biased matrix factorisation and SVD++ (Koren, 2008)."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ...errors import AuditError
from ..kernels import kernel, starting_factors
from ..protocol import TrainingData
from ..simd import combine, dot, load, store, width_of
from .shared import FactorModel, ones_like

_USERS_PER_ROUND = 32


class Parameters(NamedTuple):
    user_biases: np.ndarray
    item_biases: np.ndarray
    users: np.ndarray
    items: np.ndarray
    implicit: np.ndarray
    """SVD++'s y: what having an item, whatever its rating, says about a user."""


class Rounds(NamedTuple):
    """Ratings in rounds of a few users each, shuffled within a round.

    A round's factors stay in the processor's cache, and steps of different users can overlap.
    """

    users: np.ndarray
    starts: np.ndarray
    rated_items: np.ndarray
    seats: np.ndarray
    """For each step, the user's place in the round."""
    items: np.ndarray
    residuals: np.ndarray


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
                "Map a `rating` column of the interactions, or remove this algorithm."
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
        rounds = deal_rounds(ratings, mean, generator)
        rate, penalty = np.float32(self.learning_rate), np.float32(self.regularization)
        width = width_of(fitted.users)
        for _ in range(self.epochs):
            order = generator.permutation(np.arange(0, len(rounds.users), _USERS_PER_ROUND))
            run_epoch(rounds, order, fitted, rate, penalty, self.has_implicit_factors, width)

        tastes = fitted.users
        if self.has_implicit_factors:
            scale = np.sqrt(np.maximum(np.diff(ratings.indptr), 1), dtype=np.float32)
            tastes = tastes + ones_like(ratings) @ fitted.implicit / scale[:, None]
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


def deal_rounds(ratings: csr_array, mean: np.float32, generator: np.random.Generator) -> Rounds:
    users = generator.permutation(np.flatnonzero(np.diff(ratings.indptr)))
    rows = ratings[users]
    places = np.repeat(np.arange(len(users), dtype=np.uint32), np.diff(rows.indptr))
    order = np.arange(rows.nnz)
    for one_round in np.split(order, rows.indptr[_USERS_PER_ROUND::_USERS_PER_ROUND]):
        generator.shuffle(one_round)
    items = rows.indices.astype(np.uint32)
    seats = (places[order] % _USERS_PER_ROUND).astype(np.uint8)
    return Rounds(users, rows.indptr, items, seats, items[order], rows.data[order] - mean)


@kernel
def run_epoch(
    rounds: Rounds,
    order: np.ndarray,
    fitted: Parameters,
    rate: np.float32,
    penalty: np.float32,
    has_implicit_factors: bool,
    width: tuple,
) -> None:
    """One SGD step per rating.

    Every y_j of a user takes the same step, so we follow only the user's taste, p + z with
    z = sum(y_j) / sqrt(n), and pass its movement on to p and the y_j when the round ends.
    """
    user_biases, item_biases, users, items, implicit = fitted
    kept = np.float32(1) - rate * penalty
    # p and z receive the same gradient, so their sum moves at twice the rate.
    parts = np.float32(2 if has_implicit_factors else 1)
    first_tastes = np.zeros((_USERS_PER_ROUND, users.shape[1]), np.float32)
    for first in order:
        seated = rounds.users[first : first + _USERS_PER_ROUND]
        starts = rounds.starts[first : first + len(seated) + 1]
        for seat, user in enumerate(seated):
            rated = rounds.rated_items[starts[seat] : starts[seat + 1]]
            taste, scale = load(users, user, width), np.float32(len(rated) ** -0.5)
            for item in rated if has_implicit_factors else rated[:0]:
                taste = combine(1, taste, scale, load(implicit, item, width))
            store(first_tastes, seat, taste)

        tastes, biases = first_tastes.copy(), user_biases[seated]
        for index in range(np.uint64(starts[0]), np.uint64(starts[-1])):
            place, item = rounds.seats[index], rounds.items[index]
            taste, q = load(tastes, place, width), load(items, item, width)
            step = rate * (
                rounds.residuals[index] - item_biases[item] - biases[place] - dot(taste, q)
            )
            biases[place] = kept * biases[place] + step
            item_biases[item] = kept * item_biases[item] + step
            store(items, item, combine(kept, q, step, taste))
            store(tastes, place, combine(kept, taste, parts * step, q))

        for seat, user in enumerate(seated):
            rated = rounds.rated_items[starts[seat] : starts[seat + 1]]
            decay, scale = np.float32(kept ** len(rated)), np.float32(len(rated) ** -0.5)
            before, after = load(first_tastes, seat, width), load(tastes, seat, width)
            moved = combine(1 / parts, after, -decay / parts, before)
            user_biases[user] = biases[seat]
            store(users, user, combine(decay, load(users, user, width), 1, moved))
            for item in rated if has_implicit_factors else rated[:0]:
                store(implicit, item, combine(decay, load(implicit, item, width), scale, moved))
