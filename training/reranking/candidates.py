"""The items that a re-ranker may choose from, for trained and for served lists."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..top_n import Lists

_LIST_COLUMNS = pa.schema(
    {
        "user_id": pa.string(),
        "item_id": pa.string(),
        "served_at": pa.timestamp("us"),
        "rank": pa.int32(),
        "score": pa.float64(),
    }
)


@dataclass(frozen=True)
class Candidates:
    """One row per list, best first. Items are positions in the catalogue; -1 ends a row."""

    user_ids: pa.Array
    served_at: pa.Array
    items: np.ndarray
    scores: np.ndarray
    ranks: np.ndarray
    slot_counts: np.ndarray
    """How many of each row's candidates the list shows."""
    has_own_scores: bool = True
    fixed_slots: pa.Table | None = None
    """Slots outside the experiment's categories. They stay where they are."""

    def subset(self, rows: np.ndarray) -> "Candidates":
        return replace(
            self,
            user_ids=self.user_ids.take(rows),
            served_at=self.served_at.take(rows),
            items=self.items[rows],
            scores=self.scores[rows],
            ranks=self.ranks[rows],
            slot_counts=self.slot_counts[rows],
        )

    def unchanged(self) -> np.ndarray:
        return np.arange(self.items.shape[1]) < self.slot_counts[:, None]

    def lists_table(self, is_chosen: np.ndarray, item_ids: pa.Array) -> pa.Table:
        """The chosen candidates fill the list's slots in their original order, or as they are numbered."""
        lists, positions = np.nonzero(is_chosen)
        positions = positions[np.lexsort((is_chosen[lists, positions], lists))]
        columns = [
            self.user_ids.take(lists),
            item_ids.take(self.items[lists, positions]),
            self.served_at.take(lists),
            self.ranks[self.unchanged()],
            self.scores[lists, positions],
        ]
        table = pa.table(columns, names=_LIST_COLUMNS.names).cast(_LIST_COLUMNS)
        return table if self.fixed_slots is None else pa.concat_tables([table, self.fixed_slots])


def trained_candidates(
    lists: Lists, user_ids: pa.Array, catalog_positions: np.ndarray, length: int, depth: int
) -> Candidates:
    lists = lists.cut(depth)
    is_item = lists.items >= 0
    return Candidates(
        user_ids,
        pa.nulls(len(user_ids), pa.timestamp("us")),
        np.where(is_item, catalog_positions[lists.items], -1).astype(np.int32),
        lists.scores,
        np.broadcast_to(np.arange(1, is_item.shape[1] + 1, dtype=np.int32), is_item.shape),
        np.minimum(is_item.sum(axis=1), length),
    )


def served_candidates(served: pa.Table, item_ids: pa.Array, length: int, depth: int) -> Candidates:
    served = served.select(_LIST_COLUMNS.names).cast(_LIST_COLUMNS)
    served = served.filter(pc.less_equal(served["rank"], depth))
    is_inside = pc.is_in(served["item_id"], value_set=item_ids)
    fixed = served.filter(pc.and_(pc.invert(is_inside), pc.less_equal(served["rank"], length)))
    order = [(name, "ascending") for name in ("user_id", "served_at", "rank")]
    served = served.filter(is_inside).sort_by(order)

    users = pc.index_in(served["user_id"], value_set=pc.unique(served["user_id"])).to_numpy()
    times = served["served_at"].cast(pa.int64()).fill_null(0).to_numpy()
    is_start = (np.diff(users, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0)
    starts, lists = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    positions = np.arange(len(lists)) - starts[lists]

    def by_list(values: np.ndarray, padding: float) -> np.ndarray:
        grid = np.full((len(starts), positions.max(initial=0) + 1), padding, values.dtype)
        grid[lists, positions] = values
        return grid

    ranks, scores = served["rank"].to_numpy(), served["score"].to_numpy()
    # Scores that disagree with the served order would change lists even with no offsets.
    has_own_scores = bool(np.isfinite(scores).all() and (np.diff(scores) <= 0)[~is_start[1:]].all())
    return Candidates(
        served["user_id"].combine_chunks().take(starts),
        served["served_at"].combine_chunks().take(starts),
        by_list(pc.index_in(served["item_id"], value_set=item_ids).to_numpy(), -1),
        by_list(scores if has_own_scores else 1 / np.log2(ranks + 1), 0),
        by_list(ranks, 0),
        np.bincount(lists, ranks <= length, len(starts)).astype(np.int64),
        has_own_scores,
        fixed,
    )
