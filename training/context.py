"""What a user's recommender may know beside the matrix. None of it comes from a held-out row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Context:
    users: pa.Table
    """user_id, and a column for each attribute."""
    catalog: pa.Table
    """item_id, category and weight."""

    @classmethod
    def of(
        cls, settings: dict[str, Any], experiment: str, users: pa.Table, catalog: pa.Table
    ) -> "Context":
        # Built-in activity and popularity count the held-out rows too, so they are left out.
        # A column of the lists has no labels here, and what is one's own is no category of items.
        labels = {name: users[f"label_{n}"] for n, name in enumerate(settings["attributes"], 1)}
        labels = {name: column for name, column in labels.items() if not column.null_count}
        if "activity" in labels and pc.all(pc.equal(labels["activity"], "(unknown)")).as_py():
            del labels["activity"]
        options = settings["experiments"][experiment]
        if options["is_by_popularity"] or options["own_column"]:
            catalog = catalog[:0]
        users = pa.table([users["user_id"], *labels.values()], names=["user_id", *labels])
        return cls(users, catalog.select(["item_id", "category", "weight"]))

    def fields(self, user_ids: pa.Array, item_ids: pa.Array) -> dict[str, Any]:
        """Those of TrainingData, in the order of these ids."""
        rows = self.users.take(pc.index_in(user_ids, value_set=self.users[0].combine_chunks()))
        pairs = zip(rows.column_names[1:], rows.columns[1:], strict=True)
        fields: dict[str, Any] = {
            "user_attributes": {name: np.array(labels.to_pylist()) for name, labels in pairs}
        }
        if len(self.catalog):
            categories = pc.unique(self.catalog["category"]).sort()
            known = self.catalog.filter(pc.is_in(self.catalog["item_id"], value_set=item_ids))
            places = (
                pc.index_in(known["item_id"], value_set=item_ids).to_numpy(),
                pc.index_in(known["category"], value_set=categories).to_numpy(),
            )
            weights = known["weight"].cast(pa.float64()).to_numpy().astype(np.float32)
            fields["categories"] = tuple(categories.to_pylist())
            fields["item_categories"] = csr_array(
                (weights, places), (len(item_ids), len(categories))
            )
        return fields
