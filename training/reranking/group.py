"""Brings a group's category counts to a target with the least loss of score.

The best lists under such constraints take the top candidates by score plus one offset per
category: the Lagrange multipliers. We find them by minimising the dual function, which is convex.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ..kernels import kernel
from .candidates import Candidates

# Tied scores make whole groups switch items at once. Noise, in shares of the usual spread of a
# list's scores, lets them switch one by one. It starts large to smooth the search, and shrinks.
_NOISE_LEVELS = (1e-1, 1e-2, 1e-3, 1e-4)
_POLISH_STEPS = 150


@dataclass(frozen=True)
class Solution:
    is_chosen: np.ndarray
    offsets: np.ndarray
    tie_break: float
    counts: np.ndarray


def category_counts(
    candidates: Candidates, is_chosen: np.ndarray, weights: csr_array
) -> np.ndarray:
    return np.bincount(candidates.items[is_chosen], minlength=weights.shape[0]) @ weights


def reach_targets(
    candidates: Candidates, weights: csr_array, targets: np.ndarray, seed: int
) -> Solution:
    """`weights` is items by categories, and `targets` the wanted slots in each category."""
    is_chosen = candidates.unchanged()
    counts = category_counts(candidates, is_chosen, weights)
    unchanged = Solution(is_chosen, np.zeros(len(targets)), 0.0, counts)
    if np.allclose(counts, targets, rtol=0, atol=1e-9):
        return unchanged
    dual = _Dual(candidates, weights, targets, seed)
    offsets, reached = unchanged.offsets, [unchanged]
    for level in _NOISE_LEVELS:
        dual.set_noise(level)
        offsets = dual.polish(dual.minimise(offsets))
        reached.append(dual.solution(offsets))
    # The least noise that comes as close as any other, give or take a rounding slot.
    misses = [np.abs(solution.counts - targets).sum() for solution in reached]
    allowed = min(misses) + 0.001 * candidates.slot_counts.sum()
    if misses[0] <= min(misses):
        return unchanged
    return [solution for solution, miss in zip(reached, misses, strict=True) if miss <= allowed][-1]


class _Dual:
    """Works in units of the usual spread of a list's scores."""

    def __init__(
        self, candidates: Candidates, weights: csr_array, targets: np.ndarray, seed: int
    ) -> None:
        self.candidates, self.weights, self.targets = candidates, weights, targets
        self.by_category = weights.T.tocsr()
        is_item = candidates.items >= 0
        below_best = np.where(is_item, candidates.scores[:, :1] - candidates.scores, 0)
        self.unit = float(below_best.max(axis=1).mean()) or 1.0
        self.scores = -below_best / self.unit
        self.noise = np.random.default_rng(seed).random(is_item.shape)
        # An offset this large outweighs any score. Targets out of reach stop here.
        self.limit = 2 * (1 - self.scores.min()) / weights.data.min()
        self.is_chosen = np.zeros(is_item.shape, bool)

    def set_noise(self, level: float) -> None:
        self.level, self.noisy_scores = level, self.scores + level * self.noise

    def evaluate(self, offsets: np.ndarray) -> tuple[float, np.ndarray]:
        """The dual's value, and its gradient: the slots by which each category is over target."""
        item_counts = np.zeros(self.weights.shape[0])
        items, slot_counts = self.candidates.items, self.candidates.slot_counts
        bonuses = self.weights @ offsets
        total = _choose(
            items, self.noisy_scores, slot_counts, bonuses, self.level, self.is_chosen, item_counts
        )
        return total - offsets @ self.targets, self.by_category @ item_counts - self.targets

    def minimise(self, start: np.ndarray) -> np.ndarray:
        bounds = [(-self.limit, self.limit)] * len(start)
        options = {"maxfun": 150, "gtol": 0.5, "ftol": 1e-13, "maxcor": 30}
        return minimize(self.evaluate, start, jac=True, bounds=bounds, options=options).x

    def polish(self, offsets: np.ndarray) -> np.ndarray:
        """Line searches stall at the dual's corners, so finish by the gradient's sign alone."""
        steps, last_signs = np.full(len(offsets), self.level / 10), np.zeros(len(offsets))
        best, least_miss = offsets, np.inf
        for _ in range(_POLISH_STEPS):
            surplus = self.evaluate(offsets)[1]
            if (miss := np.abs(surplus).sum()) < least_miss:
                best, least_miss = offsets, miss
            signs = np.where(np.abs(surplus) > 0.5, np.sign(surplus), 0)
            moved = np.clip(offsets - signs * steps, -self.limit, self.limit)
            if (moved == offsets).all():
                break
            steps *= np.choose((signs * last_signs).astype(int) + 1, [0.5, 1.0, 1.3])
            offsets = np.clip(offsets - signs * steps, -self.limit, self.limit)
            last_signs = signs
        return best

    def solution(self, offsets: np.ndarray) -> Solution:
        counts = self.evaluate(offsets)[1] + self.targets
        return Solution(self.is_chosen.copy(), offsets * self.unit, self.level * self.unit, counts)


@kernel
def _choose(
    items: np.ndarray,
    scores: np.ndarray,
    slot_counts: np.ndarray,
    bonuses: np.ndarray,
    noise_level: float,
    is_chosen: np.ndarray,
    item_counts: np.ndarray,
) -> float:
    """Mark each list's best candidates by score plus bonus, and return the sum of those."""
    best, places = np.empty(items.shape[1]), np.empty(items.shape[1], np.int64)
    headroom, total = bonuses.max() + noise_level, 0.0
    is_chosen[:] = False
    for row in range(len(items)):
        length, threshold = slot_counts[row], -np.inf
        for place in range(items.shape[1] if length else 0):
            # Scores fall along the row, so nothing further on can enter.
            if items[row, place] < 0 or scores[row, place] + headroom < threshold:
                break
            score = scores[row, place] + bonuses[items[row, place]]
            if score > threshold:
                slot = min(place, length - 1)
                while slot > 0 and best[slot - 1] < score:
                    best[slot], places[slot] = best[slot - 1], places[slot - 1]
                    slot -= 1
                best[slot], places[slot] = score, place
                if place >= length - 1:
                    threshold = best[length - 1]
        for slot in range(length):
            total += best[slot]
            is_chosen[row, places[slot]] = True
            item_counts[items[row, places[slot]]] += 1
    return total


def reachable_counts(candidates: Candidates, weights: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The fewest and most slots that each category could get, if no other category mattered."""
    items, flat = candidates.items, np.zeros(candidates.items.shape)
    is_chosen, counts = np.zeros(items.shape, bool), np.zeros(weights.shape[0])
    ends = np.zeros((2, weights.shape[1]))
    for category in range(weights.shape[1]):
        column = weights[:, [category]].toarray()[:, 0]
        for end, sign in enumerate((-1, 1)):
            bonuses = sign * column
            total = _choose(items, flat, candidates.slot_counts, bonuses, 0.0, is_chosen, counts)
            ends[end, category] = sign * total
    return ends[0], ends[1]
