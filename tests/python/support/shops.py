"""Random small audits with named groups and categories, and planted faults."""

import numpy as np
import pandas as pd

CATEGORIES = ["Art", "Beer", "Cars", "Dance", "Eggs"]
START = pd.Timestamp("2026-03-01")


class Shop:
    """Each user has a taste. Lists follow it, times a boost for some users and one category."""

    def __init__(self, seed, size=700):
        self.generator = generator = np.random.default_rng(seed)
        self.users = pd.DataFrame(
            {
                "user_id": range(size),
                "gender": generator.choice(["F", "M"], size, p=[0.35, 0.65]),
                "age": generator.choice(["young", "old", "teen"], size, p=[0.5, 0.42, 0.08]),
            }
        )
        self.items = pd.DataFrame({"item_id": range(2000), "category": np.tile(CATEGORIES, 400)})
        self.tastes = generator.dirichlet([6, 4, 3, 2, 0.6], size)
        self.interactions = self._drawn(self.tastes, 30).drop(columns="rank")

    def lists(self, algorithm="served", boost=1, category="Beer", who="user_id >= 0", **columns):
        odds = self.tastes.copy()
        odds[self.users.eval(who).to_numpy(), CATEGORIES.index(category)] *= boost
        return self._drawn(odds, 10).assign(algorithm=algorithm, **columns)

    def inputs(self, *lists):
        names = {"interactions": self.interactions, "items": self.items, "users": self.users}
        return {**names, "served_lists": pd.concat(lists, ignore_index=True)}

    def _drawn(self, odds, count):
        edges = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)
        kinds = (self.generator.random((len(odds), count, 1)) > edges[:, None, :-1]).sum(axis=2)
        places = (np.arange(count) + self.generator.integers(400, size=(len(odds), 1))) % 400
        return pd.DataFrame(
            {
                "user_id": np.repeat(self.users.user_id.to_numpy(), count),
                "item_id": (5 * places + kinds).ravel(),
                "rank": np.tile(np.arange(1, count + 1), len(odds)),
            }
        )


def random_audit(seed):
    """The arguments of audit(): each seed has another kind of question, and faults drawn by lot."""
    shop = Shop(seed)
    pick = shop.generator.choice

    def faulty(algorithm, **columns):
        who = pick(["user_id >= 0", "gender == 'F'", "age == 'old'", "age == 'teen'"])
        return shop.lists(algorithm, pick([0.2, 1.4, 2.5, 5]), pick(CATEGORIES), who, **columns)

    days = [START + pd.Timedelta(days=day) for day in range(6)]
    lists, options = [
        lambda: ([faulty("served")], {}),
        lambda: ([shop.lists("live"), faulty("candidate")], {"compare_to": "live"}),
        lambda: ([faulty(name) for name in ("one", "two", "three")], {"policy": {"fail_on": "none"}}),
        lambda: ([faulty("live"), faulty("candidate"), shop.lists("fair")], {"compare_to": "live"}),
        lambda: ([faulty("served")], {"against": "catalog"}),
        lambda: ([faulty("served")], {"against": {"Beer": {"at_least": 0.3}, "Art": 0.38}}),
        lambda: ([shop.lists(boost=3 if day > days[3] else 1, served_at=day) for day in days], {}),
        lambda: ([shop.lists(boost=b, surface=s, served_at=days[0] + pd.Timedelta(hours=b))
                  for s, b in (("home", 2), ("email", 0.35))], {}),
    ][seed % 8]()  # fmt: skip
    return {
        **shop.inputs(*lists),
        "groups": [["gender"], ["gender", "age"]][seed // 8 % 2],
        **options,
    }
