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
    likings: np.ndarray
    """The user's taste for each candidate, summed over its categories."""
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
    """It is quickest where the rows of a profile follow each other."""
    shape = slate.memberships.shape[0], slate.weights.shape[1]
    places = np.full((len(rows), slate.amounts.shape[1]), -1, np.int32)
    sums = np.zeros(shape), np.zeros(shape), np.zeros(shape[0])
    has_history = np.diff(slate.tastes.indptr) > 0
    _show(
        rows,
        (slate.items, slate.scores, slate.likings, slate.slot_counts, slate.profiles, has_history),
        (slate.amounts, slate.top_amounts),
        _parts(slate.weights),
        (slate.memberships @ offsets.choosing, slate.memberships @ offsets.ordering),
        (float(offsets.pull), float(offsets.ordering_pull), slate.weights @ offsets.mean_taste),
        places,
        sums,
    )
    return Shown(places, *(slate.memberships.T @ own for own in sums))


def likings(items: np.ndarray, weights: csr_array, tastes: csr_array) -> np.ndarray:
    values = np.zeros(items.shape, np.float32)
    _likings(items, _parts(weights), _parts(tastes), np.zeros(weights.shape[1]), values)
    return values


def _parts(matrix: csr_array) -> tuple[np.ndarray, ...]:
    """Always of the same types, so that a kernel is compiled once."""
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int64),
        matrix.data.astype(float),
    )


@kernel
def _likings(
    items: np.ndarray, weights: tuple, tastes: tuple, taste: np.ndarray, values: np.ndarray
) -> None:
    starts, categories, shares = tastes
    for row in range(len(items)):
        for entry in range(starts[row], starts[row + 1]):
            taste[categories[entry]] = shares[entry]
        for place in range(items.shape[1]):
            item = items[row, place]
            for entry in range(weights[0][item], weights[0][item + 1] if item >= 0 else 0):
                values[row, place] += weights[2][entry] * taste[weights[1][entry]]
        for entry in range(starts[row], starts[row + 1]):
            taste[categories[entry]] = 0


@kernel
def _show(
    rows: np.ndarray,
    lists: tuple,
    slots: tuple,
    weights: tuple,
    offsets: tuple,
    pulls: tuple,
    places: np.ndarray,
    sums: tuple,
) -> None:
    items, scores, likings, slot_counts, profiles, has_history = lists
    (amounts, top_amounts), (choosing, ordering) = slots, offsets
    (starts, categories, shares), (pull, ordering_pull, mean_likings) = weights, pulls
    counts, top_counts, products = sums
    best = np.empty(places.shape[1])
    # An item's offsets are summed once for each profile.
    bonuses, summed_for = np.empty(len(mean_likings)), np.full(len(mean_likings), -1)
    for index in range(len(rows)):
        row = rows[index]
        length, profile, own = slot_counts[row], profiles[row], places[index]

        strength, lowest = pull * has_history[row], -np.inf
        for place in range(items.shape[1] if length else 0):
            item = items[row, place]
            if item < 0:
                break
            if summed_for[item] != profile:
                bonuses[item], summed_for[item] = 0, profile
                for entry in range(starts[item], starts[item + 1]):
                    bonuses[item] += shares[entry] * choosing[profile, categories[entry]]
            score = (
                scores[row, place]
                + bonuses[item]
                + strength * (likings[row, place] - mean_likings[item])
            )
            if score > lowest:
                _insert(best, own, min(place, length - 1), score, place)
                lowest = best[length - 1] if place >= length - 1 else -np.inf

        strength = ordering_pull * has_history[row]
        for slot in range(length):
            place = own[slot]
            item = items[row, place]
            score = scores[row, place]
            for entry in range(starts[item], starts[item + 1]):
                score += shares[entry] * ordering[profile, categories[entry]]
            _insert(
                best,
                own,
                slot,
                score + strength * (likings[row, place] - mean_likings[item]),
                place,
            )

        for slot in range(length):
            item = items[row, own[slot]]
            products[profile] += amounts[row, slot] * likings[row, own[slot]]
            for entry in range(starts[item], starts[item + 1]):
                counts[profile, categories[entry]] += shares[entry] * amounts[row, slot]
                top_counts[profile, categories[entry]] += shares[entry] * top_amounts[row, slot]


@kernel
def _insert(best: np.ndarray, places: np.ndarray, slot: int, score: float, place: int) -> None:
    """At `slot`, or higher up if it beats those above."""
    while slot > 0 and best[slot - 1] < score:
        best[slot], places[slot] = best[slot - 1], places[slot - 1]
        slot -= 1
    best[slot], places[slot] = score, place
