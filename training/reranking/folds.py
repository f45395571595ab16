"""Re-ranks the lists of one fold at any strength, knowing only that fold's training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ..cohort import Cohort, encode
from .calibrated import calibrate
from .candidates import Candidates
from .group import reachable_counts
from .weighting import Weighting, reach_weighted_targets, weighted_counts


@dataclass(frozen=True)
class Catalog:
    item_ids: pa.Array
    categories: list[str]
    weights: csr_array
    """Items by categories, under the experiment's overlap rule."""
    splits: csr_array
    """The same, with each item shared evenly among its categories."""

    @classmethod
    def from_table(cls, table: pa.Table) -> "Catalog":
        item_ids, items = encode(table["item_id"])
        categories, columns = encode(table["category"])
        weights = csr_array((table["weight"].to_numpy(), (items, columns)))
        splits = csr_array((1 / np.bincount(items)[items], (items, columns)))
        return cls(item_ids, categories.to_pylist(), weights, splits)

    def positions(self, item_ids: pa.Array) -> np.ndarray:
        return pc.index_in(item_ids, value_set=self.item_ids).to_numpy()


class FoldReranker:
    def __init__(
        self,
        candidates: Candidates,
        cohort: Cohort,
        fold: int | None,
        catalog: Catalog,
        weighting: Weighting,
        seed: int,
    ) -> None:
        users = pc.index_in(candidates.user_ids, value_set=cohort.user_ids).to_numpy()
        self.history = cohort.matrix(cohort.is_training(fold), cohort.amounts)[users]
        self.lengths = self.history.sum(axis=1)
        self.amounts, self.is_by_place = weighting.of_slots(candidates), weighting.is_by_place
        self.cohort_items = catalog.positions(cohort.item_ids)
        self.candidates, self.catalog, self.seed = candidates, catalog, seed

    def _tastes(self, weights: csr_array) -> np.ndarray:
        counts = (self.history @ weights[self.cohort_items]).toarray()
        return counts / np.where(self.lengths > 0, self.lengths, 1)[:, None]

    def by_user(self, strength: float) -> np.ndarray:
        splits = self.catalog.splits
        return calibrate(
            self.candidates,
            splits,
            self._tastes(splits),
            strength,
            self.amounts if self.is_by_place else None,
        )

    def by_group(
        self, members: pa.Table, strength: float
    ) -> tuple[np.ndarray, list[dict[str, Any]]]:
        """The chosen candidates, and a row for each offset. `members` is user_id and user_group."""
        user_ids = members["user_id"].combine_chunks()
        positions = pc.index_in(self.candidates.user_ids, value_set=user_ids)
        labels, groups = encode(members["user_group"].take(positions))
        weights, is_chosen, rows = self.catalog.weights, self.candidates.unchanged(), []
        tastes = self._tastes(weights)
        is_audited = (self.lengths > 0) & (self.amounts.sum(axis=1) > 0)
        for group in np.unique(groups[is_audited]):
            lists = np.flatnonzero((groups == group) & is_audited)
            own = self.candidates.subset(lists)
            slot_count = int(own.slot_counts.sum())
            amounts = self.amounts[lists] * (slot_count / self.amounts[lists].sum())
            before = weighted_counts(own, own.unchanged(), amounts, weights)
            expected = (tastes[lists] * amounts.sum(axis=1)[:, None]).sum(axis=0)
            targets = before + strength * (expected - before)
            solution = reach_weighted_targets(own, amounts, weights, targets, self.seed)
            is_chosen[lists] = solution.is_chosen
            fewest, most = reachable_counts(own, weights)
            rows += [
                {
                    "user_group": labels[group].as_py(),
                    "category": category,
                    "score_offset": solution.offsets[column],
                    "tie_break": solution.tie_break,
                    "score_basis": "score" if own.has_own_scores else "rank",
                    "slot_count": slot_count,
                    "target_ratio": targets[column] / slot_count,
                    "reached_ratio": solution.counts[column] / slot_count,
                    "lowest_reachable_ratio": fewest[column] / slot_count,
                    "highest_reachable_ratio": most[column] / slot_count,
                }
                for column, category in enumerate(self.catalog.categories)
            ]
        return is_chosen, rows
