"""Synthetic data with a planted group taste. No real person or film is in it.

Most users are M and lean to Action, which also has the biggest hits. The F minority leans to
Romance. Recommenders that follow the crowd amplify the first taste and drown the second.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_GENRES = ("Action", "Romance", "Comedy", "Drama", "Horror", "Documentary")
_TASTES = {"M": (9, 2, 4, 4, 2, 1), "F": (3, 9, 4, 4, 1, 1)}
_USERS_PER_BATCH = 20_000
_START = np.datetime64("2026-01-01", "s")


@dataclass(frozen=True)
class Demo:
    users: int
    items: int
    seed: int
    categories: int = len(_GENRES)
    median_history: int = 30

    def write(self, folder: Path) -> dict[str, Path]:
        generator = np.random.default_rng(self.seed)
        paths = {
            name: folder / f"synthetic_{name}.parquet"
            for name in ("interactions", "users", "items")
        }
        is_female = generator.random(self.users) < 0.3
        pq.write_table(self._users(generator, is_female), paths["users"])
        pq.write_table(self._items(generator), paths["items"])
        quality = generator.normal(0, 0.5, self.items)
        starts = range(0, self.users, _USERS_PER_BATCH)
        batches = (self._interactions(generator, start, is_female, quality) for start in starts)
        first = next(batches)
        with pq.ParquetWriter(paths["interactions"], first.schema) as writer:
            writer.write_table(first)
            for batch in batches:
                writer.write_table(batch)
        return paths

    def _users(self, generator: np.random.Generator, is_female: np.ndarray) -> pa.Table:
        def draw(*labels: str) -> pa.Array:
            return pa.array(labels).take(generator.integers(len(labels), size=self.users))

        return pa.table(
            {
                "user_id": np.arange(1, self.users + 1),
                "gender": pa.array(["M", "F"]).take(is_female.astype(np.int8)),
                "age": draw("18-24", "25-34", "35-49", "50+"),
                "region": draw("North", "South", "East", "West", "Islands"),
            }
        )

    def _items(self, generator: np.random.Generator) -> pa.Table:
        """Item i is in category i modulo their number, and one item in ten is in a second."""
        names = [*_GENRES, *(f"Genre {n + 1}" for n in range(len(_GENRES), self.categories))]
        items = np.arange(self.items)
        doubled = items[generator.random(self.items) < 0.1]
        second = doubled + generator.integers(1, self.categories, len(doubled))
        ids = np.concatenate([items, doubled]) + 1
        return pa.table(
            {
                "item_id": ids,
                "title": [f"Synthetic film {item}" for item in ids],
                "category": pa.array(names).take(np.concatenate([items, second]) % self.categories),
            }
        )

    def _interactions(
        self, generator: np.random.Generator, start: int, is_female: np.ndarray, quality: np.ndarray
    ) -> pa.Table:
        is_female = is_female[start : start + _USERS_PER_BATCH]
        men, women = (np.r_[_TASTES[g], np.ones(self.categories)][: self.categories] for g in "MF")
        tastes = generator.gamma(0.4 * np.where(is_female[:, None], women, men))
        tastes /= tastes.sum(axis=1, keepdims=True)
        lengths = generator.lognormal(np.log(self.median_history), 0.5, len(tastes))
        counts = generator.multinomial(np.ceil(lengths).astype(int), tastes)
        users, categories = np.divmod(
            np.repeat(np.arange(counts.size), counts.ravel()), self.categories
        )
        # A power of a uniform draw favours a category's first items: its hits.
        depth = generator.random(len(users)) ** np.where(categories == 0, 2.5, 1.8)
        shelf = (self.items - categories - 1) // self.categories + 1
        items = (depth * shelf).astype(np.int64) * self.categories + categories
        users, items = np.divmod(
            generator.permutation(np.unique(users * self.items + items)), self.items
        )
        liking = 2.9 + quality[items] + 2 * tastes[users, items % self.categories]
        return pa.table(
            {
                "user_id": users + start + 1,
                "item_id": items + 1,
                "rating": np.clip(np.rint(generator.normal(liking, 0.7)), 1, 5),
                "occurred_at": _START + generator.integers(180 * 86400, size=len(users)),
            }
        )
