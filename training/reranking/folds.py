"""Re-ranks the lists of one fold at any strength, knowing only that fold's training rows."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ..cohort import Cohort, encode
from .bounds import reach_bounds
from .calibrated import calibrate
from .candidates import Candidates
from .catalog import Catalog
from .choosing import Reach, apply_offsets
from .group import Solution
from .weighting import Weighting, reach_weighted_targets, weighted_counts


class FoldReranker:
    def __init__(
        self,
        candidates: Candidates,
        cohort: Cohort,
        fold: int | None,
        catalog: Catalog,
        weighting: Weighting,
        settings: dict[str, Any],
    ) -> None:
        # A last, empty row is for the users who have no history.
        histories = cohort.matrix(cohort.is_training(fold), cohort.amounts)
        histories.resize(cohort.shape[0] + 1, cohort.shape[1])
        users = pc.index_in(candidates.user_ids, value_set=cohort.user_ids)
        self.history = histories[users.fill_null(cohort.shape[0]).to_numpy()]
        self.lengths = self.history.sum(axis=1)
        self.amounts, self.is_by_place = weighting.of_slots(candidates), weighting.is_by_place
        self.cohort_items = catalog.positions(cohort.item_ids)
        self.candidates = candidates.with_draws(catalog.item_ids, settings["seed"])
        self.catalog, self.min_group_size = catalog, settings["policy"]["min_group_size"]

    def choose(
        self, method: str, members: pa.Table, strength: float
    ) -> tuple[np.ndarray, list[dict[str, Any]]]:
        """The chosen candidates, and a row for each offset. `members` has each user's group and audience."""
        return (
            self._by_group(members, strength)
            if method == "group"
            else (self._by_user(strength), [])
        )

    def _by_user(self, strength: float) -> np.ndarray:
        splits = self.catalog.splits
        counts = (self.history @ splits[self.cohort_items]).toarray()
        return calibrate(
            self.candidates,
            splits,
            counts / np.where(self.lengths > 0, self.lengths, 1)[:, None],
            strength,
            self.amounts if self.is_by_place else None,
        )

    def _by_group(
        self, members: pa.Table, strength: float
    ) -> tuple[np.ndarray, list[dict[str, Any]]]:
        is_chosen, rows = self.candidates.unchanged(), []
        for label, lists, audiences in self._groups(members):
            solution, targets, reach = self._fit(lists, audiences, strength, self.min_group_size)
            is_chosen[lists] = solution.is_chosen
            slot_count = int(self.candidates.slot_counts[lists].sum())
            rows += [
                {
                    "user_group": label,
                    "category": category,
                    "score_offset": solution.offsets[column],
                    "tie_break": solution.tie_break,
                    "score_basis": "score" if self.candidates.has_own_scores else "rank",
                    "depth": self.candidates.depth,
                    "breaks_ties_by_user": self.candidates.breaks_ties_by_user,
                    "is_bounded": bool(solution.is_bounded[column]),
                    "has_too_few_users": bool(reach.has_too_few_users[column]),
                    "slot_count": slot_count,
                    "target_ratio": targets[column] / slot_count,
                    "reached_ratio": solution.counts[column] / slot_count,
                    "lowest_reachable_ratio": reach.fewest[column] / slot_count,
                    "highest_reachable_ratio": reach.most[column] / slot_count,
                }
                for column, category in enumerate(self.catalog.categories)
            ]
        return is_chosen, rows

    def unseen_lists(self, members: pa.Table, strength: float) -> pa.Table:
        """Half of the users' lists, under offsets that were fitted on the other half.

        The halves are not swapped and pooled, since their errors would cancel.
        """
        ids = self.candidates.user_ids.to_pylist()
        is_unseen = np.array(
            [hashlib.sha256(user.encode()).digest()[0] < 128 for user in ids], bool
        )
        is_chosen = self.candidates.unchanged()
        for _, lists, audiences in self._groups(members):
            fitted, unseen = lists[~is_unseen[lists]], lists[is_unseen[lists]]
            if len(fitted) and len(unseen):
                minimum = self.min_group_size * len(fitted) / len(lists)
                solution = self._fit(fitted, audiences, strength, minimum)[0]
                is_chosen[unseen] = apply_offsets(
                    self.candidates.subset(unseen),
                    self.catalog.weights_for(audiences[unseen[0]]),
                    solution.offsets,
                    solution.tie_break,
                )
        half = replace(self.candidates.subset(np.flatnonzero(is_unseen)), fixed_slots=None)
        return half.lists_table(is_chosen[is_unseen], self.catalog.item_ids)

    def _groups(self, members: pa.Table) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each group's label and its audited lists; and the audience of every list."""
        user_ids = members["user_id"].combine_chunks()
        positions = pc.index_in(self.candidates.user_ids, value_set=user_ids)
        labels, groups = encode(members["user_group"].take(positions))
        audiences = members["audience_key"].take(positions).to_numpy()
        has_yardstick = (self.lengths > 0) | (self.catalog.shares is not None)
        is_audited = has_yardstick & (self.amounts.sum(axis=1) > 0)
        for group in np.unique(groups[is_audited]):
            yield labels[group].as_py(), np.flatnonzero((groups == group) & is_audited), audiences

    def _fit(
        self, lists: np.ndarray, audiences: np.ndarray, strength: float, minimum: float
    ) -> tuple[Solution, np.ndarray, Reach]:
        # Where weights differ by audience, the settings make each group one audience.
        own, weights = self.candidates.subset(lists), self.catalog.weights_for(audiences[lists[0]])
        amounts = self.amounts[lists] * (own.slot_counts.sum() / self.amounts[lists].sum())
        before = weighted_counts(own, own.unchanged(), amounts, weights)
        users = pc.dictionary_encode(own.user_ids).indices.to_numpy().astype(np.int64)

        def at_strength(aims: np.ndarray) -> np.ndarray:
            return before + strength * (aims - before)

        if (shares := self.catalog.shares) is None:
            chosen = self.history[lists] @ weights[self.cohort_items]
            expected = (amounts.sum(axis=1) / self.lengths[lists]) @ chosen
            reach = Reach.of(own, weights, _met_counts(own, users, chosen, weights), minimum)
        else:
            m = amounts.sum(axis=1)
            expected = np.bincount(audiences[lists], m, shares.shape[0]) @ shares
            reach = Reach.of(own, weights, np.full(len(expected), users.max() + 1), minimum)
            if (sides := self.catalog.sides).any():
                by_list = m[:, None] * shares[audiences[lists]].toarray()
                found = reach_bounds(own, amounts, weights, by_list, sides, reach, at_strength)
                return *found, reach
        targets = at_strength(expected)
        return reach_weighted_targets(own, amounts, weights, targets, reach), targets, reach


def _met_counts(
    own: Candidates, users: np.ndarray, chosen: csr_array, weights: csr_array
) -> np.ndarray:
    """How many users chose each category, or were shown it."""
    rows, places = np.nonzero(own.unchanged())
    slots = (np.ones(len(rows)), (rows, own.items[rows, places]))
    met = (chosen + csr_array(slots, shape=(len(users), weights.shape[0])) @ weights).tocoo()
    cells = np.unique(users[met.row] * weights.shape[1] + met.col)
    return np.bincount(cells % weights.shape[1], minlength=weights.shape[1])
