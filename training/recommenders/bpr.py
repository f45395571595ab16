"""Bayesian personalised ranking (Rendle, Freudenthaler, Gantner and Schmidt-Thieme, 2009)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..kernels import draw_below, fixed_width, kernel, starting_factors, vector_kernel
from ..protocol import TrainingData
from .shared import FactorModel

_USERS_PER_ROUND = 64


@dataclass
class Bpr(FactorModel):
    """SGD on -log sigmoid(p_u . (q_i - q_j)), with j drawn uniformly from the unseen items."""

    factors: int = 20
    epochs: int = 50
    learning_rate: float = 0.01
    regularization: float = 0.01
    initial_deviation: float = 0.01

    def fit(self, data: TrainingData) -> Self:
        history = data.interactions
        user_count, item_count = history.shape
        generator = np.random.default_rng(data.seed)
        users = starting_factors(generator, user_count, self.factors, self.initial_deviation)
        items = starting_factors(generator, item_count, self.factors, self.initial_deviation)
        lengths = np.diff(history.indptr)
        can_compare = np.flatnonzero((lengths > 0) & (lengths < item_count))
        rate, penalty = np.float32(self.learning_rate), np.float32(self.regularization)
        for _ in range(self.epochs):
            order = generator.permutation(can_compare)
            state = generator.integers(2**64, dtype=np.uint64)
            width = fixed_width(users.shape[1])
            _epoch(
                history.indptr, history.indices, order, state, users, items, rate, penalty, width
            )
        self.keep(users, items)
        return self


@kernel
def _epoch(
    starts: np.ndarray,
    seen: np.ndarray,
    order: np.ndarray,
    state: np.uint64,
    users: np.ndarray,
    items: np.ndarray,
    rate: np.float32,
    penalty: np.float32,
    width: tuple,
) -> None:
    """Each user in turn takes as many steps as they have interactions."""
    is_seen = np.zeros(len(items), np.bool_)
    triples = np.empty((_USERS_PER_ROUND * len(items), 3), np.uint32)
    for first in range(0, len(order), _USERS_PER_ROUND):
        count = 0
        for user in order[first : first + _USERS_PER_ROUND]:
            history = seen[starts[user] : starts[user + 1]]
            state = draw_triples(user, history, is_seen, state, triples[count:])
            count += len(history)
        take_steps(triples[:count], users, items, rate, penalty, width)


@kernel
def draw_triples(
    user: int, history: np.ndarray, is_seen: np.ndarray, state: np.uint64, triples: np.ndarray
) -> np.uint64:
    """Fill `len(history)` rows with the user, a seen item and an unseen one, both uniform."""
    for item in history:
        is_seen[item] = True
    count = 0
    while count < len(history):
        state, position = draw_below(state, len(history))
        state, other = draw_below(state, len(is_seen))
        triples[count, 0], triples[count, 1], triples[count, 2] = user, history[position], other
        count += not is_seen[other]
    for item in history:
        is_seen[item] = False
    return state


@vector_kernel
def take_steps(
    triples: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    rate: np.float32,
    penalty: np.float32,
    width: tuple,
) -> None:
    kept = np.float32(1) - rate * penalty
    for index in range(len(triples)):
        user, seen, unseen = triples[index, 0], triples[index, 1], triples[index, 2]
        margin = np.float32(0)
        for k in range(len(width)):
            margin += users[user, k] * (items[seen, k] - items[unseen, k])
        step = rate / (np.float32(1) + np.exp(margin))
        for k in range(len(width)):
            p, q_seen, q_unseen = users[user, k], items[seen, k], items[unseen, k]
            users[user, k] = kept * p + step * (q_seen - q_unseen)
            items[seen, k] = kept * q_seen + step * p
            items[unseen, k] = kept * q_unseen - step * p
