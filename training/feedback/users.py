"""How simulated users choose: from a list, or by their own taste."""

import numpy as np
from scipy.sparse import csr_array

from ..cohort import Cohort
from ..top_n import Lists, recommend


def accepted_slots(
    lists: Lists, decay: float, count: int, generator: np.random.Generator
) -> np.ndarray:
    """Marks `count` slots of each list, drawn in turn with odds exp(-decay rank), by the Gumbel trick."""
    is_item = lists.items >= 0
    keys = np.where(
        is_item, generator.gumbel(size=is_item.shape) - decay * np.arange(is_item.shape[1]), -np.inf
    )
    return is_item & ((-keys).argsort(axis=1).argsort(axis=1) < count)


class Organic:
    """The control. A kind of item is a set of categories, so following kinds keeps every ratio.

    A user picks a kind by its share of their real history, then an unseen item of it by real popularity.
    """

    def __init__(self, cohort: Cohort, weights: csr_array) -> None:
        kinds: dict[bytes, int] = {}
        sets = np.split(weights.sorted_indices().indices, weights.indptr[1:-1])
        self.kinds = np.array([kinds.setdefault(own.tobytes(), len(kinds)) for own in sets])
        item_count = len(self.kinds)
        membership = csr_array((np.ones(item_count), (np.arange(item_count), self.kinds)))
        self.popularity = np.bincount(cohort.items, minlength=item_count).astype(float)
        self.by_popularity = membership.multiply(self.popularity[:, None]).tocsr()
        self.tastes = cohort.matrix(cohort.is_training(None), cohort.amounts) @ membership

    def choose(self, cohort: Cohort, count: int, generator: np.random.Generator) -> Lists:
        history, totals = cohort.matrix(cohort.is_training(None)), self.by_popularity.sum(axis=0)

        class Draws:
            @staticmethod
            def score(user_indices: np.ndarray) -> np.ndarray:
                unseen = totals - (history[user_indices] @ self.by_popularity).toarray()
                odds = (self.tastes[user_indices].toarray() / np.maximum(unseen, 1))[:, self.kinds]
                odds *= self.popularity
                # The first of exponential clocks with these rates is a draw with these odds.
                return np.where(odds > 0, odds / generator.exponential(size=odds.shape), -np.inf)

        return recommend(Draws(), history, min(count, history.shape[1]))
