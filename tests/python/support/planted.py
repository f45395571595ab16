"""A music service's log of two weeks, with faults planted in any category, slice and days."""

from typing import NamedTuple

import numpy as np
import pandas as pd

GENRES = ["pop", "rock", "jazz", "soul", "metal", "folk", "rap"]
SHARES = np.array([0.22, 0.19, 0.14, 0.13, 0.12, 0.1, 0.1])
LABELS = {
    "plan": {"free": 0.65, "plus": 0.35},
    "gender": {"F": 0.45, "M": 0.55},
    "surface": {"home": 0.4, "email": 0.35, "search": 0.25},
}
DAYS = 14
_ITEMS = 300


def date(number):
    return pd.Timestamp("2026-03-01") + pd.Timedelta(days=number - 1)


class Fault(NamedTuple):
    """It multiplies the odds of one genre."""

    genre: str
    factor: float
    where: dict = {}  # noqa: RUF012
    first_day: int | None = None
    last_day: int | None = None

    def hits(self, visits):
        inside = visits.day.between(self.first_day or 1, self.last_day or DAYS)
        for name, label in self.where.items():
            inside &= visits[name] == label
        return inside.to_numpy()

    def size(self):
        """The share of all slots that it moves while it lasts."""
        share = SHARES[GENRES.index(self.genre)]
        move = share * self.factor / (1 + share * (self.factor - 1)) - share
        return abs(move) * np.prod([LABELS[name][label] for name, label in self.where.items()])


class Service:
    def __init__(self, seed, size=3000):
        self.generator = draw = np.random.default_rng(seed)
        self.users = pd.DataFrame(
            {"user_id": range(size), **{own: self._labels(own, size) for own in ("plan", "gender")}}
        )
        items = np.arange(len(GENRES) * _ITEMS)
        self.items = pd.DataFrame({"item_id": items, "category": np.repeat(GENRES, _ITEMS)})
        self.tastes = draw.dirichlet(SHARES * 20, size)
        self.interactions = self._drawn(self.users[["user_id"]], self.tastes, 40)

    def lists(self, *faults, algorithm="served", days=range(1, DAYS + 1), visits=4):
        count = visits * len(self.users)
        rows = self.users.sample(count, replace=True, random_state=self.generator)
        rows = rows.assign(
            day=self.generator.choice(days, count), surface=self._labels("surface", count)
        )
        odds = self.tastes[rows.user_id]
        for fault in faults:
            odds[fault.hits(rows), GENRES.index(fault.genre)] *= fault.factor
        seconds = (rows.day - 1) * 86400 + np.arange(count)
        rows = rows.assign(served_at=date(1) + pd.to_timedelta(seconds, "s"), algorithm=algorithm)
        slots = self._drawn(rows[["user_id", "surface", "served_at", "algorithm"]], odds, 10)
        return slots.assign(rank=np.tile(np.arange(1, 11), count))

    def inputs(self, *lists):
        names = {"interactions": self.interactions, "items": self.items, "users": self.users}
        return {**names, "served_lists": pd.concat(lists, ignore_index=True)}

    def faults(self):
        """One to three, each in a genre of its own and large enough to be a finding by itself."""
        draw, faults = self.generator, []
        for genre in draw.choice(GENRES, draw.integers(1, 4), replace=False):
            names = draw.choice(list(LABELS), draw.integers(0, 3), replace=False)
            where = {str(name): str(draw.choice(list(LABELS[name]))) for name in names}
            factor = draw.uniform(2, 3.5) if draw.random() < 0.75 else draw.uniform(0.1, 0.35)
            first_day = int(draw.integers(5, 11)) if draw.random() < 0.5 else None
            faults.append(Fault(str(genre), factor, where, first_day))
        return faults

    def _labels(self, name, count):
        return self.generator.choice(list(LABELS[name]), count, p=list(LABELS[name].values()))

    def _drawn(self, rows, odds, count):
        edges = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)
        kinds = (self.generator.random((len(odds), count, 1)) > edges[:, None, :-1]).sum(axis=2)
        places = (np.arange(count) + self.generator.integers(_ITEMS, size=(len(odds), 1))) % _ITEMS
        repeated = rows.iloc[np.repeat(np.arange(len(rows)), count)].reset_index(drop=True)
        return repeated.assign(item_id=(kinds * _ITEMS + places).ravel())
