"""A grocer's log: visits on many days and surfaces, with a skew planted where a test wants it."""

import bias_audit
import numpy as np
import pandas as pd

from .batches import Batch
from .simulation import World

START = pd.Timestamp("2026-03-02")  # A Monday.
SHARES = np.array([0.29, 0.3, 0.21, 0.2])
CATEGORIES = np.array(["Private label", "Fresh", "Frozen", "Drinks"])
_ITEMS = 600


def day(number):
    return START + pd.Timedelta(days=number - 1)


class Grocer:
    def __init__(self, seed=0, size=1500):
        self.generator = draw = np.random.default_rng(seed)
        self.world = World(
            draw, [size], SHARES,
            tastes=draw.dirichlet(SHARES * 8, size), lengths=draw.integers(15, 60, size),
        )  # fmt: skip
        items = np.arange(len(SHARES) * _ITEMS)
        self.items = pd.DataFrame({"item_id": items, "category": CATEGORIES[items // _ITEMS]})
        self.users = pd.DataFrame(
            {
                "user_id": np.arange(size),
                "gender": draw.choice(["F", "M"], size),
                "age": draw.choice(["young", "old"], size),
                "region": draw.choice(["north", "south", "west"], size),
                "plan": draw.choice(["free", "paid"], size, p=[0.8, 0.2]),
            }
        )

    def visits(self, count=4000, days=1, **columns):
        """One row for each list, with its user's attributes. Each of `columns` is drawn from its values."""
        visits = self.users.sample(
            count, replace=True, random_state=self.generator, ignore_index=True
        )
        visits["day"] = self.generator.integers(1, days + 1, count)
        visits["served_at"] = START + pd.to_timedelta(
            (visits.day - 1) * 86400e3 + visits.index, "ms"
        )
        return visits.assign(**{n: self.generator.choice(own, count) for n, own in columns.items()})

    def lists(self, visits, excess=0.0, keep=(), follows="odds", **columns):
        """Each visit's list has that `excess` of private label. It follows the history, or the true `tastes`."""
        odds = getattr(self.world, follows)[visits.user_id].copy()
        excess = np.broadcast_to(excess, len(visits))
        share = self.world.odds[:, 0].mean()
        gained, lost = excess.clip(0) * share / (1 - share), -excess.clip(None, 0) * odds[:, 0]
        odds *= 1 - gained[:, None]
        odds[:, 0] += gained - lost
        odds[:, 1:] += lost[:, None] * SHARES[1:] / SHARES[1:].sum()
        counts = self.generator.multinomial(10, odds / odds.sum(axis=1, keepdims=True))
        categories = np.repeat(np.tile(np.arange(len(SHARES)), len(visits)), counts.ravel())
        places = np.tile(np.arange(10), (len(visits), 1))
        first = self.generator.integers(0, 100, len(visits))[:, None]
        rows = visits.loc[visits.index.repeat(10), ["user_id", "served_at", *keep]]
        return rows.reset_index(drop=True).assign(
            item_id=categories * _ITEMS + (first + places).ravel(),
            rank=self.generator.permuted(places + 1, axis=1).ravel(),
            **columns,
        )

    def inputs(self, *lists):
        return {
            "interactions": self.world.interactions,
            "items": self.items,
            "users": self.users,
            "served_lists": pd.concat(lists, ignore_index=True),
        }

    def batch(self, scenarios, **options):
        return Batch(
            scenarios, self.items, interactions=self.world.interactions, users=self.users, **options
        )

    def audit(self, *lists, **options):
        return bias_audit.audit(**self.inputs(*lists) | options)


def private_label(rows, group="all"):
    [row] = rows[(rows.category == "Private label") & (rows.user_group == group)].itertuples()
    return row
