"""Bayesian personalised ranking (Rendle, Freudenthaler, Gantner and Schmidt-Thieme, 2009)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..kernels import draw_below, kernel, starting_factors
from ..protocol import TrainingData
from ..simd import combine, dot, load, store, width_of
from .shared import FactorModel

_USERS_PER_ROUND = 32
_STREAMS = 8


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
            width = width_of(users)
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
    """Each user takes as many steps as they have interactions."""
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


@kernel
def take_steps(
    triples: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    rate: np.float32,
    penalty: np.float32,
    width: tuple,
) -> None:
    kept = np.float32(1) - rate * penalty
    # Neighbouring triples share a user, so each would wait for the last. Far-apart ones overlap.
    stride = len(triples) // _STREAMS + 1
    for first in range(stride):
        for index in range(first, len(triples), stride):
            user, seen, unseen = triples[index, 0], triples[index, 1], triples[index, 2]
            p = load(users, user, width)
            q_seen, q_unseen = load(items, seen, width), load(items, unseen, width)
            difference = combine(1, q_seen, -1, q_unseen)
            step = rate / (np.float32(1) + np.exp(dot(p, difference)))
            store(users, user, combine(kept, p, step, difference))
            store(items, seen, combine(kept, q_seen, step, p))
            store(items, unseen, combine(kept, q_unseen, -step, p))
