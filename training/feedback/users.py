"""How simulated users choose: from a list, or by their own taste."""

import numpy as np
from scipy.sparse import csr_array

from ..cohort import Cohort
from ..kernels import kernel
from ..top_n import Lists, recommend

_MOST_SWEEPS = 30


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
        self.kind_weights = weights[np.unique(self.kinds, return_index=True)[1]].tocsc()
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
                tastes = self._with_what_is_left(self.tastes[user_indices].toarray(), unseen)
                odds = (tastes / np.maximum(unseen, 1))[:, self.kinds] * self.popularity
                # The first of exponential clocks with these rates is a draw with these odds.
                return np.where(odds > 0, odds / generator.exponential(size=odds.shape), -np.inf)

        return recommend(Draws(), history, min(count, history.shape[1]))

    def _with_what_is_left(self, tastes: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        """Rare mixes of categories run out first, so other kinds must make up their categories' shares."""
        lost = np.where(unseen > 0, 0, tastes).sum(axis=1)
        if not len(users := np.flatnonzero(lost)):
            return tastes
        weights, own = self.kind_weights, tastes[users]
        targets = own @ weights / own.sum(axis=1, keepdims=True)
        # A kind that is new to the user may stand in, if they chose each of its categories before.
        spare = np.where((targets == 0) @ weights.T > 0, 0, unseen[users])
        spare *= (lost[users] / np.maximum(spare.sum(axis=1), 1))[:, None]
        odds = np.ascontiguousarray(np.where(unseen[users] > 0, own, 0) + spare)
        reachable = np.where(odds @ weights > 0, targets, 0)
        reachable *= (targets.sum(axis=1) / np.maximum(reachable.sum(axis=1), 1e-12))[:, None]
        _fit_shares(odds, reachable, weights.indptr, weights.indices, weights.data)
        tastes[users] = odds
        return tastes


@kernel
def _fit_shares(
    odds: np.ndarray,
    targets: np.ndarray,
    starts: np.ndarray,
    kinds: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Iterative proportional fitting: scales each row until every category has its target share of it."""
    for user in range(len(odds)):
        own = odds[user]
        for _ in range(_MOST_SWEEPS):
            total, worst = own.sum(), 0.0
            for category in np.flatnonzero(targets[user]):
                entries, held = range(starts[category], starts[category + 1]), 0.0
                for entry in entries:
                    held += own[kinds[entry]] * weights[entry]
                share, target = held / total, targets[user, category]
                if not 0 < share < 1 - 1e-9:
                    continue
                target = min(target, 1 - 1e-3)
                factor = target * (1 - share) / (share * (1 - target))
                for entry in entries:
                    before = own[kinds[entry]]
                    own[kinds[entry]] *= factor ** weights[entry]
                    total += own[kinds[entry]] - before
                worst = max(worst, abs(share / target - 1))
            if worst < 1e-3:
                break
