"""An experiment's items and categories, and what its yardstick owes them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ..cohort import encode

_SIDES = {"at_least": 1, "at_most": -1}


@dataclass(frozen=True)
class Catalog:
    item_ids: pa.Array
    categories: list[str]
    """Those that are judged. Under targets, the others get no offset."""
    weights: csr_array
    """Items by those categories, under the experiment's overlap rule."""
    splits: csr_array
    """Items by all categories, with each item shared evenly among its own."""
    sides: np.ndarray
    """For each category: 1 under a floor, -1 under a ceiling, and otherwise 0."""
    shares: csr_array | None = None
    """Audiences by categories: the catalogue's shares or the targets. None against histories."""
    own_items: pa.Table | None = None
    """audience_key and item_id, where the categories are own and other."""

    @classmethod
    def from_table(cls, table: pa.Table) -> "Catalog":
        item_ids, items = encode(table["item_id"])
        categories, columns = encode(table["category"])
        weights = csr_array((table["weight"].to_numpy(), (items, columns)))
        splits = csr_array((1 / np.bincount(items)[items], (items, columns)))
        yardsticks = table["yardstick"].take(np.unique(columns, return_index=True)[1])
        judged = np.flatnonzero(yardsticks.is_valid())
        sides = np.array([_SIDES.get(name, 0) for name in yardsticks.take(judged).to_pylist()])
        return cls(item_ids, categories.take(judged).to_pylist(), weights[:, judged], splits, sides)

    def with_audiences(self, shares: pa.Table, own_items: pa.Table, count: int) -> "Catalog":
        """`count` is above every audience's key."""
        shares = shares.filter(
            pc.is_in(shares["category"], value_set=pa.array(self.categories, pa.string()))
        )
        columns = pc.index_in(shares["category"], value_set=pa.array(self.categories))
        places = shares["audience_key"].to_numpy(), columns.to_numpy()
        matrix = csr_array((shares["share"].to_numpy(), places), (count, len(self.categories)))
        return replace(
            self,
            shares=matrix if len(shares) else None,
            own_items=own_items if len(own_items) else None,
        )

    def positions(self, item_ids: pa.Array) -> np.ndarray:
        return pc.index_in(item_ids, value_set=self.item_ids).to_numpy()

    def weights_for(self, audience: int) -> csr_array:
        if self.own_items is None:
            return self.weights
        columns = [self.is_own(audience) == (category == "own") for category in self.categories]
        return csr_array(np.stack(columns, axis=1).astype(float))

    def is_own(self, audience: int) -> np.ndarray:
        assert self.own_items is not None
        own = self.own_items.filter(pc.equal(self.own_items["audience_key"], audience))
        return pc.is_in(self.item_ids, value_set=own["item_id"]).to_numpy(zero_copy_only=False)
