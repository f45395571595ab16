"""Which candidates a set of offsets picks, and how far any offsets could move each category."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..kernels import kernel
from .candidates import Candidates


@dataclass(frozen=True)
class Reach:
    """One value for each category."""

    fewest: np.ndarray
    most: np.ndarray
    """The slots that it could get, if no other category mattered."""
    is_scarce: np.ndarray
    """Whether few lists have any of its items among their candidates."""
    has_too_few_users: np.ndarray
    """Whether few users chose it or were shown it. It then gets no offset."""

    @classmethod
    def of(
        cls, candidates: Candidates, weights: csr_array, met_counts: np.ndarray, minimum: float
    ) -> "Reach":
        items, flat = candidates.items, np.zeros(candidates.items.shape)
        is_chosen, counts = np.zeros(items.shape, bool), np.zeros(weights.shape[0])
        ends, holders = np.zeros((2, weights.shape[1])), np.zeros(weights.shape[1])
        for category in range(weights.shape[1]):
            column = weights[:, [category]].toarray()[:, 0]
            holders[category] = np.append(column > 0, False)[items].any(axis=1).sum()
            for end, sign in enumerate((-1, 1)):
                bonuses = sign * column
                total = choose(items, flat, candidates.slot_counts, bonuses, 0.0, is_chosen, counts)
                ends[end, category] = sign * total
        return cls(ends[0], ends[1], holders < minimum, met_counts < minimum)


def apply_offsets(
    candidates: Candidates, weights: csr_array, offsets: np.ndarray, tie_break: float
) -> np.ndarray:
    is_chosen, counts = np.zeros(candidates.items.shape, bool), np.zeros(weights.shape[0])
    scores, bonuses = candidates.scores + tie_break * candidates.draws, weights @ offsets
    choose(candidates.items, scores, candidates.slot_counts, bonuses, tie_break, is_chosen, counts)
    return is_chosen


@kernel
def choose(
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
