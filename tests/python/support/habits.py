"""Fair logs with the habits of real people: seasons, runs of one category, and well-known items."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2026-01-01")
SHARES = np.array([0.2, 0.3, 0.25, 0.15, 0.1])
PER_CATEGORY = 200
ITEMS = pd.DataFrame(
    {"item_id": range(5 * PER_CATEGORY), "category": np.repeat(list("ABCDE"), PER_CATEGORY)}
)


def day(number):
    return START + pd.to_timedelta(number, "D")


class People:
    """Each has a taste for the five categories. `skew` is the power by which an item's rank makes it rarer."""

    def __init__(self, seed=0, size=2000, skew=0.0):
        self.draw = np.random.default_rng(seed)
        self.size, self.tastes = size, self.draw.dirichlet(SHARES * 8, size)
        self._log_odds = -skew * np.log(np.arange(1, PER_CATEGORY + 1))

    def odds(self, factor=1.0):
        """Their tastes, with A's mean share multiplied by `factor`."""
        odds = self.tastes.copy()
        odds[:, 0] = (factor * odds[:, 0]).clip(max=1)
        odds[:, 1:] *= ((1 - odds[:, 0]) / odds[:, 1:].sum(axis=1))[:, None]
        return odds

    def picks(self, odds, count, run=1.0):
        """`count` different items for each user. A category is kept for `run` picks in a row, on average."""
        lots = self.draw.random((self.size, count, 1))
        categories = (lots > odds.cumsum(axis=1)[:, None, :-1]).sum(axis=2)
        for place in range(1, count):
            stays = self.draw.random(self.size) > 1 / run
            categories[stays, place] = categories[stays, place - 1]
        rows = pd.DataFrame(
            {"user_id": np.repeat(range(self.size), count), "category": categories.ravel()}
        )
        keys = self._log_odds + self.draw.gumbel(size=(self.size, PER_CATEGORY))
        nth = rows.groupby(["user_id", "category"]).cumcount()
        within = np.argsort(-keys, axis=1)[rows.user_id, nth]
        return pd.DataFrame(
            {
                "user_id": rows.user_id,
                "item_id": rows.category * PER_CATEGORY + within,
                "place": np.tile(np.arange(count), self.size),
            }
        )

    def history(self, count=20, run=1.0, latest=None):
        """One choice a day. The last quarter of them follows the odds `latest`."""
        rows = self.picks(self.tastes, count, run)
        if latest is not None:
            late = rows.place >= count * 3 // 4
            categories = self.picks(latest, count).item_id // PER_CATEGORY
            rows.loc[late, "item_id"] = categories * PER_CATEGORY + rows.item_id % PER_CATEGORY
        return rows.assign(occurred_at=day(rows.place)).drop(columns="place")

    def lists(self, odds=None, served_on=100, count=10):
        rows = self.picks(self.tastes if odds is None else odds, count)
        return rows.assign(rank=rows.place + 1, served_at=day(served_on)).drop(columns="place")

    def daily_lists(self, days):
        return pd.concat([self.lists(served_on=number) for number in days], ignore_index=True)
