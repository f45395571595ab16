"""What a repair adds to scores, and the lists that this gives. `Repair.rerank` does the same for one list."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..kernels import kernel


@dataclass(frozen=True)
class Offsets:
    """In standard deviations of a list's scores. The matrices are groups by categories, and group 0 is everyone."""

    choosing: np.ndarray
    ordering: np.ndarray
    pull: float
    ordering_pull: float
    mean_taste: np.ndarray


@dataclass(frozen=True)
class Slate:
    """The lists to choose from, with one row for each."""

    items: np.ndarray
    """Rows of `weights`, by falling score. -1 ends a list."""
    scores: np.ndarray
    slot_counts: np.ndarray
    weights: csr_array
    tastes: csr_array
    """Each category's share of the history. Empty without one."""
    profiles: np.ndarray
    """Rows of `memberships`."""
    memberships: csr_array
    """The groups that the lists of each profile are in."""
    amounts: np.ndarray
    """What each slot counts in the audit, and 0 where it is not judged."""
    top_amounts: np.ndarray
    """The same, where the top slots count most."""
    expected: csr_array
    """What the yardstick would show of each category."""

    def sums(self, values: csr_array, rows: np.ndarray) -> np.ndarray:
        """Over the lists of each group that are among `rows`."""
        return (self.memberships[self.profiles[rows]].T @ values[rows]).toarray()


@dataclass(frozen=True)
class Shown:
    places: np.ndarray
    """For each list, where its items stood among its candidates. -1 ends it."""
    counts: np.ndarray
    top_counts: np.ndarray
    products: np.ndarray
    """For each group, the sum of what a slot counts times the user's taste for its item."""


def show(slate: Slate, offsets: Offsets, rows: np.ndarray) -> Shown:
    shape = slate.memberships.shape[0], slate.weights.shape[1]
    places = np.full((len(rows), slate.amounts.shape[1]), -1, np.int32)
    sums = np.zeros(shape), np.zeros(shape), np.zeros(shape[0])
    _show(
        rows,
        (slate.items, slate.scores, slate.slot_counts, slate.profiles),
        (slate.amounts, slate.top_amounts),
        *((own.indptr, own.indices, own.data) for own in (slate.weights, slate.tastes)),
        (slate.memberships @ offsets.choosing, slate.memberships @ offsets.ordering),
        (float(offsets.pull), float(offsets.ordering_pull), offsets.mean_taste),
        places,
        sums,
    )
    return Shown(places, *(slate.memberships.T @ own for own in sums))


@kernel
def _show(
    rows: np.ndarray,
    lists: tuple,
    slots: tuple,
    weights: tuple,
    tastes: tuple,
    offsets: tuple,
    pulls: tuple,
    places: np.ndarray,
    sums: tuple,
) -> None:
    items, scores, slot_counts, profiles = lists
    (amounts, top_amounts), (choosing, ordering) = slots, offsets
    (starts, categories, shares), (pull, ordering_pull, mean_taste) = weights, pulls
    counts, top_counts, products = sums
    taste, best = np.zeros(len(mean_taste)), np.empty(places.shape[1])
    for index, row in enumerate(rows):
        length, profile, own = slot_counts[row], profiles[row], places[index]
        first, last = tastes[0][row], tastes[0][row + 1]
        for entry in range(first, last):
            taste[tastes[1][entry]] = tastes[2][entry]

        strength, count = pull * (last > first), 0
        for place in range(items.shape[1] if length else 0):
            item, score = items[row, place], scores[row, place]
            if item < 0:
                break
            for entry in range(starts[item], starts[item + 1]):
                c = categories[entry]
                score += shares[entry] * (
                    choosing[profile, c] + strength * (taste[c] - mean_taste[c])
                )
            if count < length or score > best[length - 1]:
                _insert(best, own, min(count, length - 1), score, place)
                count += 1

        strength = ordering_pull * (last > first)
        for slot in range(length):
            place = own[slot]
            item, score = items[row, place], scores[row, place]
            for entry in range(starts[item], starts[item + 1]):
                c = categories[entry]
                score += shares[entry] * (
                    ordering[profile, c] + strength * (taste[c] - mean_taste[c])
                )
            _insert(best, own, slot, score, place)

        for slot in range(length):
            item = items[row, own[slot]]
            for entry in range(starts[item], starts[item + 1]):
                c = categories[entry]
                counts[profile, c] += shares[entry] * amounts[row, slot]
                top_counts[profile, c] += shares[entry] * top_amounts[row, slot]
                products[profile] += shares[entry] * amounts[row, slot] * taste[c]
        for entry in range(first, last):
            taste[tastes[1][entry]] = 0


@kernel
def _insert(best: np.ndarray, places: np.ndarray, slot: int, score: float, place: int) -> None:
    """At `slot`, or higher up if it beats those above."""
    while slot > 0 and best[slot - 1] < score:
        best[slot], places[slot] = best[slot - 1], places[slot - 1]
        slot -= 1
    best[slot], places[slot] = score, place
