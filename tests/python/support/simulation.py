"""Audits with a known truth, measured by the real SQL."""

import numpy as np
import pyarrow as pa

from .audits import Built
from .batches import Batch

_ITEMS_PER_CATEGORY = 600
SHARES = np.array([0.35, 0.2, 0.2, 0.1, 0.08, 0.05, 0.02])
MEN, WOMEN = np.array([0.45, 0.2, 0.2, 0.15]), np.array([0.2, 0.45, 0.2, 0.15])


class World:
    """Users in groups of the given sizes, with histories. Lists follow each user's own history."""

    def __init__(
        self, generator, sizes, shares=SHARES, history_weight=None, tastes=None, lengths=None
    ):
        self.generator, self.shares = generator, shares
        self.groups = np.repeat(np.arange(len(sizes)), sizes)
        if tastes is None:
            tastes = generator.dirichlet(shares * 8, len(self.groups))
            lengths = generator.lognormal(3, 1, len(tastes))
        self.tastes, lengths = tastes, np.clip(np.ceil(lengths), 1, _ITEMS_PER_CATEGORY)
        chosen = generator.multinomial(lengths.astype(int), tastes)
        self.interactions, self.effective_lengths = _pairs(chosen), lengths
        if history_weight:
            users, items = (self.interactions[name].to_numpy() for name in ("user_id", "item_id"))
            if history_weight == "events":
                spend = generator.geometric(0.4, len(users))
                self.interactions = self.interactions.take(np.repeat(np.arange(len(users)), spend))
            else:  # Both what an item costs and how much a user spends have long tails.
                spend = (
                    generator.lognormal(0, 2, len(users))
                    * generator.lognormal(0, 1, len(tastes))[users]
                )
                self.interactions = self.interactions.append_column("weight", pa.array(spend))
            self.effective_lengths = np.bincount(users, spend) ** 2 / np.bincount(users, spend**2)
            cells = users * len(shares) + items // _ITEMS_PER_CATEGORY
            chosen = np.bincount(cells, spend, chosen.size).reshape(chosen.shape)
        self.odds = chosen / chosen.sum(axis=1, keepdims=True)

    def lists(self, boosts=None, users=None, odds=None, **columns):
        """A boost scales the share of one group's category. A user may be named more than once."""
        odds = (self.odds if odds is None else odds).copy()
        for (group, column), boost in (boosts or {}).items():
            # Slots move into the category from the others, so that its expected share is exactly scaled.
            own = odds[self.groups == group]
            share = own[:, column].mean()
            if boost > 0:
                own *= 1 - boost * share / (1 - share)
                own[:, column] += boost * share / (1 - share)
            else:
                own[:, column - 1] -= boost * own[:, column]
                own[:, column] *= 1 + boost
            odds[self.groups == group] = own
        users = np.arange(len(odds)) if users is None else np.asarray(users)
        pairs = _pairs(
            self.generator.multinomial(10, (odds / odds.sum(axis=1, keepdims=True))[users])
        )
        lists = pairs["user_id"].to_numpy()
        rows = {
            "user_id": users[lists],
            "item_id": pairs["item_id"],
            "rank": self.generator.permuted(
                np.tile(np.arange(1, 11), (len(users), 1)), axis=1
            ).ravel(),
            "served_at": np.datetime64("2026-03-01", "us")
            + self.generator.permutation(len(users))[lists],
        }
        return pa.table(
            {**rows, **{name: pa.repeat(value, len(lists)) for name, value in columns.items()}}
        )

    def inputs(self, *lists):
        items = np.arange(len(self.shares) * _ITEMS_PER_CATEGORY)
        return {
            "interactions": self.interactions,
            "users": pa.table({"user_id": np.arange(len(self.groups)), "team": self.groups}),
            "items": pa.table({"item_id": items, "category": items // _ITEMS_PER_CATEGORY}),
            "served_lists": pa.concat_tables(lists),
        }

    def batch(self, scenarios, **options):
        inputs = self.inputs(pa.table({}))
        del inputs["served_lists"]
        return Batch(scenarios, **inputs | options)

    def audit(self, *lists, until="bias_disparity", policy=None, names=("main",), **experiment):
        return Built(
            {
                "audit_experiments": {name: {"groups": ["team"], **experiment} for name in names},
                "audit_policy": policy,
            },
            until,
            is_checked=False,
            **self.inputs(*lists),
        )


def two_tastes(generator, size=600, spread=6):
    tastes = np.vstack([generator.dirichlet(mean * spread, size) for mean in (MEN, WOMEN)])
    lengths = np.exp(generator.uniform(np.log(10), np.log(200), 2 * size))
    return World(generator, [size, size], MEN, tastes=tastes, lengths=lengths)


def overlapping_items(category_count):
    """A world's items, where those of every other category are in the next one too."""
    items = np.arange(category_count * _ITEMS_PER_CATEGORY)
    categories = items // _ITEMS_PER_CATEGORY
    has_two = categories % 2 == 0
    return pa.table(
        {
            "item_id": np.concatenate([items, items[has_two]]),
            "category": np.concatenate([categories, (categories[has_two] + 1) % category_count]),
        }
    )


def cells_of(built, table="bias_disparity"):
    """The groups' rows, each with its `group` and `column`."""
    return built.rows(
        f"""select *, user_group::int as "group", category::int as "column"
        from {table} where group_attribute = 'team'"""
    )


def simulate(generator, sizes, shares=SHARES, boosts=None):
    world = World(generator, sizes, shares)
    return world.audit(world.lists(boosts))


def _pairs(counts):
    flat = counts.ravel()
    users, categories = np.divmod(np.repeat(np.arange(flat.size), flat), counts.shape[1])
    within = np.arange(flat.sum()) - np.repeat(np.cumsum(flat) - flat, flat)
    return pa.table({"user_id": users, "item_id": categories * _ITEMS_PER_CATEGORY + within})


def coverage(cells, truth=0.0, prefix="excess_"):
    return np.mean([cell[f"{prefix}ci_low"] <= truth <= cell[f"{prefix}ci_high"] for cell in cells])
