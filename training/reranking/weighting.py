"""How much each slot counts, as the audit weighs it, and reaching targets under those weights."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from .candidates import Candidates
from .choosing import Reach
from .group import Solution, reach_targets

_ROUNDS = 12


@dataclass(frozen=True)
class Weighting:
    place_weights: np.ndarray
    """Past its end, a slot counts 1."""
    has_equal_users: bool

    @classmethod
    def from_table(cls, experiment: pa.Table) -> "Weighting":
        [row] = experiment.to_pylist()
        return cls(np.array(row["place_weights"]), row["user_weight"] == "equal")

    @property
    def is_by_place(self) -> bool:
        return bool((self.place_weights != 1).any())

    def of_slots(self, candidates: Candidates) -> np.ndarray:
        """One row per list: what its first, second and later audited slots count."""
        places = np.minimum(candidates.ranks, len(self.place_weights) + 1) - 1
        amounts = np.append(self.place_weights, 1)[places] * candidates.unchanged()
        if self.has_equal_users:
            users = pc.dictionary_encode(candidates.user_ids).indices.to_numpy()
            totals = np.bincount(users, amounts.sum(axis=1))[users]
            amounts /= np.where(totals > 0, totals, 1)[:, None]
        return amounts


def weighted_counts(
    candidates: Candidates, is_chosen: np.ndarray, amounts: np.ndarray, weights: csr_array
) -> np.ndarray:
    slots = amounts[candidates.unchanged()]
    return np.bincount(candidates.items[is_chosen], slots, weights.shape[0]) @ weights


def reach_weighted_targets(
    candidates: Candidates,
    amounts: np.ndarray,
    weights: csr_array,
    targets: np.ndarray,
    reach: Reach,
) -> Solution:
    """`amounts` average 1 a slot. The solver counts every slot as 1, so its aim is corrected in turns."""
    if (amounts[candidates.unchanged()] == 1).all():
        return reach_targets(candidates, weights, targets, reach)
    before = weighted_counts(candidates, candidates.unchanged(), amounts, weights)
    aims = weighted_counts(candidates, candidates.unchanged(), np.ones_like(amounts), weights)
    counts, reached = before, []
    for _ in range(_ROUNDS):
        aims = aims + targets - counts
        solution = reach_targets(candidates, weights, aims, reach)
        counts = weighted_counts(candidates, solution.is_chosen, amounts, weights)
        reached.append(replace(solution, counts=counts))
        is_free = ~(solution.is_bounded | reach.has_too_few_users)
        if np.abs(counts - targets)[is_free].max(initial=0) <= max(1, 0.0005 * amounts.sum()):
            break
    return min(reached, key=lambda solution: np.abs(solution.counts - targets).sum())
