"""Brings a group's category counts to a target with the least loss of score.

The best lists under such constraints take the top candidates by score plus one offset per
category: the Lagrange multipliers. We find them by minimising the dual function, which is convex.
Where a target is out of reach the dual has no minimum, so that category's offset is held at a bound.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from .candidates import Candidates
from .choosing import Reach, choose

# Tied scores make whole groups switch items at once. Noise, in shares of the usual spread of a
# list's scores, lets them switch one by one. It starts large to smooth the search, and shrinks.
_NOISE_LEVELS = (1e-1, 1e-2, 1e-3, 1e-4)
_POLISH_STEPS = 150
_BOUNDING_TURNS = 6
_HALVINGS = 14


@dataclass(frozen=True)
class Solution:
    is_chosen: np.ndarray
    offsets: np.ndarray
    tie_break: float
    counts: np.ndarray
    is_bounded: np.ndarray


def category_counts(
    candidates: Candidates, is_chosen: np.ndarray, weights: csr_array
) -> np.ndarray:
    return np.bincount(candidates.items[is_chosen], minlength=weights.shape[0]) @ weights


def reach_targets(
    candidates: Candidates, weights: csr_array, targets: np.ndarray, reach: Reach
) -> Solution:
    """`weights` is items by categories, and `targets` the wanted slots in each category."""
    is_chosen = candidates.unchanged()
    counts = category_counts(candidates, is_chosen, weights)
    # Half a slot is rounding.
    sides = (targets > reach.most + 0.5).astype(int) - (targets < reach.fewest - 0.5)
    sides *= ~reach.has_too_few_users
    unchanged = Solution(is_chosen, np.zeros(len(targets)), 0.0, counts, sides != 0)
    if np.abs(counts - targets)[~reach.has_too_few_users].max(initial=0) < 1e-9:
        return unchanged

    dual = _Dual(candidates, weights, targets, reach)
    dual.hold(sides)
    offsets, reached = dual.bounded_start(), [unchanged]
    for level in _NOISE_LEVELS:
        dual.set_noise(level)
        offsets = dual.polish(dual.minimise(offsets))
        reached.append(dual.solution(dual.smallest(dual.whole(offsets))))

    # The least noise that comes as close as any other, give or take a rounding slot.
    misses = [np.abs(s.counts - targets)[~reach.has_too_few_users].sum() for s in reached]
    allowed = min(misses) + max(1, 0.001 * candidates.slot_counts.sum())
    if misses[0] <= min(misses):
        return unchanged
    return [solution for solution, miss in zip(reached, misses, strict=True) if miss <= allowed][-1]


class _Dual:
    """Works in units of the usual spread of a list's scores."""

    def __init__(
        self, candidates: Candidates, weights: csr_array, targets: np.ndarray, reach: Reach
    ) -> None:
        self.candidates, self.weights, self.targets, self.reach = (
            candidates,
            weights,
            targets,
            reach,
        )
        self.by_category = weights.T.tocsr()
        is_item = candidates.items >= 0
        below_best = np.where(is_item, candidates.scores[:, :1] - candidates.scores, 0)
        self.unit = float(below_best.max(axis=1).mean()) or 1.0
        self.scores = -below_best / self.unit
        # An offset this large outweighs any score.
        self.limit = 2 * (1 - self.scores.min()) / weights.data.min(initial=1)
        # With this one, a typical list's last candidate just enters, and nothing from further down would.
        at_cut = below_best[np.arange(len(is_item)), candidates.slot_counts - 1]
        self.bound = (
            float(np.median(below_best.max(axis=1) - at_cut)) / self.unit + _NOISE_LEVELS[-1]
        )
        self.is_chosen = np.zeros(is_item.shape, bool)
        self.held, self.is_free = np.zeros(len(targets)), ~reach.has_too_few_users
        # Where every item counts 1 in all, adding to every offset changes nothing.
        self.is_centred = bool(np.allclose(weights.sum(axis=1), 1))

    def hold(self, sides: np.ndarray) -> None:
        self.held = np.where(sides != 0, sides * self.bound, self.held)
        self.is_free = self.is_free & (sides == 0)

    def set_noise(self, level: float) -> None:
        self.level, self.noisy_scores = level, self.scores + level * self.candidates.draws

    def bounded_start(self) -> np.ndarray:
        """Holds the offsets that run away, or that are large and rest on few lists."""
        self.set_noise(_NOISE_LEVELS[1])
        limits = np.where(self.reach.is_scarce, self.bound, self.limit / 2)
        for _ in range(_BOUNDING_TURNS):
            offsets = self.minimise(np.zeros(len(self.targets)))
            whole = self.smallest(self.whole(offsets))
            is_over = self.is_free & (np.abs(whole) > limits)
            if not is_over.any():
                return offsets
            if not self.is_centred and is_over.sum() > self.is_free.sum() / 2:
                self.is_centred = (
                    True  # They ran away together, to push against those that are held.
                )
            else:
                self.hold(np.sign(whole) * is_over)
        self.limit = self.bound
        return np.zeros(len(self.targets))

    def _centre(self) -> np.ndarray:
        """Centring by these shares spreads what the held categories miss over the rest, in proportion."""
        wanted = self.is_free * np.maximum(self.targets, 1e-9)
        return wanted / wanted.sum() if self.is_centred and wanted.any() else 0 * wanted

    def whole(self, offsets: np.ndarray) -> np.ndarray:
        return np.where(self.is_free, offsets - self._centre() @ offsets, self.held)

    def surplus(self, whole: np.ndarray) -> tuple[float, np.ndarray]:
        """The dual's value, and the slots by which each category is over target."""
        item_counts = np.zeros(self.weights.shape[0])
        items, slot_counts = self.candidates.items, self.candidates.slot_counts
        bonuses = self.weights @ whole
        total = choose(
            items, self.noisy_scores, slot_counts, bonuses, self.level, self.is_chosen, item_counts
        )
        return total - whole @ self.targets, self.by_category @ item_counts - self.targets

    def evaluate(self, offsets: np.ndarray) -> tuple[float, np.ndarray]:
        value, surplus = self.surplus(self.whole(offsets))
        surplus *= self.is_free
        return value, surplus - self._centre() * surplus.sum()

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

    def smallest(self, whole: np.ndarray) -> np.ndarray:
        """Once a category has all or none of its candidates, any larger offset gives the same lists."""
        surplus = self.surplus(whole)[1]
        ends = np.where(whole > 0, self.reach.most, self.reach.fewest)
        for column in np.flatnonzero((whole != 0) & np.isclose(surplus + self.targets, ends)):
            whole, too_small, enough = whole.copy(), 0.0, whole[column]
            for step in range(_HALVINGS):
                whole[column] = (too_small + enough) / 2 if step else 0
                if not np.allclose(self.surplus(whole)[1], surplus):
                    too_small = whole[column]
                elif not (enough := whole[column]):
                    break
            whole[column] = enough
        return whole

    def solution(self, whole: np.ndarray) -> Solution:
        counts = self.surplus(whole)[1] + self.targets
        is_bounded = ~self.is_free & ~self.reach.has_too_few_users
        return Solution(
            self.is_chosen.copy(), whole * self.unit, self.level * self.unit, counts, is_bounded
        )
