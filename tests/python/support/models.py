"""A shop whose model scores 60 candidates for each user, with faults that can be planted."""

import bias_audit
import numpy as np
import pandas as pd

from .shops import CATEGORIES, Shop

GROUPS = ["gender", "age"]


class Model(Shop):
    """Unless a fault is planted, the best ten are a fair draw from each user's taste."""

    def __init__(self, seed=0, size=1500):
        super().__init__(seed, size)
        self.users["age"] = self.users.age.replace("teen", "old")

    def candidates(self, boost=1.0, category="Beer", who="user_id >= 0", power=1.0, depth=60):
        """`power` under 1 flattens each taste, and above 1 exaggerates it."""
        mean = self.tastes.mean(axis=0)
        odds = mean * (self.tastes / mean) ** power
        odds[self.users.eval(who).to_numpy(), CATEGORIES.index(category)] *= boost
        scores = np.log(np.tile(odds, 100) + 1e-9) + self.generator.gumbel(size=(len(odds), 500))
        best = np.argsort(-scores, axis=1)[:, :depth]
        return pd.DataFrame(
            {
                "user_id": np.repeat(self.users.user_id.to_numpy(), depth),
                "item_id": (best + 500 * self.generator.integers(4, size=(len(odds), 1))).ravel(),
                "rank": np.tile(np.arange(1, depth + 1), len(odds)),
                "score": np.take_along_axis(scores, best, axis=1).ravel(),
            }
        )

    def audit(self, lists, **options):
        inputs = {**self.inputs(pd.DataFrame()), "served_lists": lists, "groups": GROUPS}
        return bias_audit.audit(**{**inputs, **options})

    def serve(self, repair, candidates, by=()):
        """Each list as serving code would make it. `by` are columns of the lists."""
        users = self.users.set_index("user_id").to_dict("index")
        histories = self.interactions.groupby("user_id").item_id.agg(list)
        rows = []
        for (user, *labels), own in candidates.groupby(["user_id", *by]):
            group = users[user] | dict(zip(by, labels, strict=True))
            scores = own.score if "score" in own else None
            ids = repair.rerank(
                own.item_id, scores, group, user_id=user, history=histories.get(user, [])
            )
            rows += [(user, *labels, item, rank) for rank, item in enumerate(ids, 1)]
        return pd.DataFrame(rows, columns=["user_id", *by, "item_id", "rank"])


def saved(fixed, folder):
    [name] = set(fixed.repairs.algorithm)
    fixed.save_repair(name, folder / "repair.json")
    return bias_audit.Repair.load(folder / "repair.json")


def slots(lists):
    return set(zip(lists.user_id.map(int), lists.item_id.map(int), lists["rank"], strict=True))
