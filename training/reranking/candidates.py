"""The items that a re-ranker may choose from, for trained and for served lists."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import AuditError
from ...repair.scores import id_codes, place_keys, rank_scores, tie_draws
from ..top_n import Lists

SLOT_COLUMNS = pa.schema(
    {
        "user_id": pa.string(),
        "item_id": pa.string(),
        "served_at": pa.timestamp("us"),
        "context_key": pa.int32(),
        "rank": pa.int32(),
        "score": pa.float64(),
    }
)


@dataclass(frozen=True)
class Candidates:
    """One row per list, best first. Items are positions in the catalogue; -1 ends a row."""

    user_ids: pa.Array
    served_at: pa.Array
    contexts: np.ndarray
    """The key of each list's labels, such as its surface."""
    items: np.ndarray
    scores: np.ndarray
    ranks: np.ndarray
    slot_counts: np.ndarray
    """How many of each row's candidates the list shows."""
    depth: int
    """How far down the base's ranking they reach."""
    has_own_scores: bool = True
    fixed_slots: pa.Table | None = None
    """Slots outside the experiment's categories. They stay where they are."""
    is_reordered: bool = False
    """Whether the log had any that would be shown in another place."""
    draws: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """A number from 0 to 1 for each candidate, which breaks ties."""
    breaks_ties_by_user: bool = False

    def with_draws(self, item_ids: pa.Array, seed: int) -> "Candidates":
        """Serving can repeat draws that follow from the candidates alone, so the user counts only if need be."""
        draws = self.tie_draws(item_ids, seed, False)
        repeats = np.unique(draws[:, 0], return_counts=True)[1].max(initial=0)
        if is_by_user := bool(repeats > max(1, 0.005 * len(draws))):
            draws = self.tie_draws(item_ids, seed, True)
        return replace(self, draws=draws, breaks_ties_by_user=is_by_user)

    def tie_draws(self, item_ids: pa.Array, seed: int, is_by_user: bool) -> np.ndarray:
        codes = np.append(id_codes(item_ids.to_pylist()), np.uint64(0))[self.items]
        user_codes = id_codes(self.user_ids.to_pylist())[:, None] if is_by_user else 0
        return tie_draws(codes, place_keys(codes.shape[1], seed), user_codes)

    def subset(self, rows: np.ndarray) -> "Candidates":
        return replace(
            self,
            user_ids=self.user_ids.take(rows),
            served_at=self.served_at.take(rows),
            contexts=self.contexts[rows],
            items=self.items[rows],
            scores=self.scores[rows],
            ranks=self.ranks[rows],
            slot_counts=self.slot_counts[rows],
            draws=self.draws[rows],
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
            self.contexts[lists],
            self.ranks[self.unchanged()],
            self.scores[lists, positions],
        ]
        table = pa.table(columns, names=SLOT_COLUMNS.names).cast(SLOT_COLUMNS)
        return table if self.fixed_slots is None else pa.concat_tables([table, self.fixed_slots])


def trained_candidates(
    lists: Lists, user_ids: pa.Array, catalog_positions: np.ndarray, length: int, depth: int
) -> Candidates:
    lists = lists.cut(depth)
    is_item = lists.items >= 0
    return Candidates(
        user_ids,
        pa.nulls(len(user_ids), pa.timestamp("us")),
        np.zeros(len(user_ids), np.int32),
        np.where(is_item, catalog_positions[lists.items], -1).astype(np.int32),
        lists.scores,
        np.broadcast_to(np.arange(1, is_item.shape[1] + 1, dtype=np.int32), is_item.shape),
        np.minimum(is_item.sum(axis=1), length),
        is_item.shape[1],
    )


def served_candidates(
    served: pa.Table,
    item_ids: pa.Array,
    length: int,
    depth: int,
    score_basis: str | None = None,
    closes_gaps: bool = False,
) -> Candidates:
    """Serving fills every slot, so with `closes_gaps` the candidates move up into places that the log left empty."""
    served = served.select(SLOT_COLUMNS.names).cast(SLOT_COLUMNS)
    keys = ("user_id", "served_at", "context_key", "rank")
    served = served.sort_by([(name, "ascending") for name in keys])
    lists, ranks = _list_numbers(served), served["rank"].to_numpy()
    has_own_scores = _has_own_scores(lists, served["score"].to_numpy(), score_basis)
    logged, order = ranks, np.arange(len(lists))
    if closes_gaps:
        ranks = (order - np.flatnonzero(np.diff(lists, prepend=-1))[lists] + 1).astype(np.int32)
    if has_own_scores:
        # The log may hold a repair already. Back in the model's order, new offsets replace the old.
        order = np.lexsort((-served["score"].to_numpy(), lists))
        served = served.take(order)
    served = served.set_column(SLOT_COLUMNS.names.index("rank"), "rank", pa.array(ranks))
    is_reordered = bool((logged[order] != ranks)[ranks <= length].any())
    # A few long lists say little of what offsets would do at their depth.
    deepest = ranks[np.diff(lists, append=-1) != 0]
    depth = max(length, min(depth, int(np.quantile(deepest, 0.9, method="higher"))))

    served = served.filter(pc.less_equal(served["rank"], depth))
    is_inside = pc.is_in(served["item_id"], value_set=item_ids)
    fixed = served.filter(pc.and_(pc.invert(is_inside), pc.less_equal(served["rank"], length)))
    served = served.filter(is_inside)
    lists, ranks = _list_numbers(served), served["rank"].to_numpy()
    starts = np.flatnonzero(np.diff(lists, prepend=-1))
    positions = np.arange(len(lists)) - starts[lists]

    def by_list(values: np.ndarray, padding: float) -> np.ndarray:
        grid = np.full((len(starts), positions.max(initial=0) + 1), padding, values.dtype)
        grid[lists, positions] = values
        return grid

    return Candidates(
        served["user_id"].combine_chunks().take(starts),
        served["served_at"].combine_chunks().take(starts),
        served["context_key"].to_numpy()[starts],
        by_list(pc.index_in(served["item_id"], value_set=item_ids).to_numpy(), -1),
        by_list(served["score"].to_numpy() if has_own_scores else rank_scores(ranks), 0),
        by_list(ranks, 0),
        np.bincount(lists, ranks <= length, len(starts)).astype(np.int64),
        depth,
        has_own_scores,
        fixed,
        is_reordered,
    )


def _list_numbers(served: pa.Table) -> np.ndarray:
    users = pc.index_in(served["user_id"], value_set=pc.unique(served["user_id"])).to_numpy()
    times = served["served_at"].cast(pa.int64()).fill_null(0).to_numpy()
    keys = np.stack([users, times, served["context_key"].to_numpy()])
    return np.cumsum(np.diff(keys, prepend=-1).any(axis=0)) - 1


def _has_own_scores(lists: np.ndarray, scores: np.ndarray, score_basis: str | None) -> bool:
    """A repair leaves most of a list in the order of its scores. A distance or a price does not."""
    is_complete = bool(np.isfinite(scores).all())
    if score_basis == "score" and not is_complete:
        raise AuditError(
            "A re-ranker has `score_basis: score`, but some rows of its served lists have no finite "
            "score. Log one for every candidate, or remove score_basis."
        )
    if score_basis or not is_complete:
        return score_basis == "score"
    steps = np.diff(scores)[np.diff(lists) == 0]
    return bool((steps < 0).sum() > 1.5 * (steps > 0).sum())
