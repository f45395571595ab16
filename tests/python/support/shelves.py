"""A shop whose users have real tastes, with lists that push Art by a known amount."""

import bias_audit
import numpy as np
import pandas as pd

CATEGORIES = ["Art", "Biz", "Cook", "Drama"]
SIZE = 500
ITEMS = pd.DataFrame({"item_id": range(1, 4 * SIZE + 1), "category": np.repeat(CATEGORIES, SIZE)})
SERVED_AT = pd.Timestamp("2026-06-01 12:00")


class Shop:
    def __init__(self, user_count=400, seed=0):
        self.random = np.random.default_rng(seed)
        self.tastes = self.random.dirichlet([3] * 4, user_count)

    def drawn(self, count, push=0.0):
        """So many distinct items for each user, with Art `push` more likely than their taste."""
        shares = self.tastes.copy()
        shares[:, 0] = np.minimum(shares[:, 0] * (1 + push), 1)
        shares[:, 1:] *= ((1 - shares[:, 0]) / shares[:, 1:].sum(axis=1))[:, None]
        rows = [
            (user, SIZE * category + place + 1, rank)
            for user, own in enumerate(shares, 1)
            for rank, (category, place) in enumerate(
                zip(
                    self.random.choice(4, count, p=own),
                    self.random.choice(SIZE, count, replace=False),
                    strict=True,
                ),
                1,
            )
        ]
        return pd.DataFrame(rows, columns=["user_id", "item_id", "rank"])

    def history(self, count=20):
        return self.drawn(count).drop(columns="rank")

    def times(self, rows, first_day, last_day):
        """A time for each row, between these days after the lists."""
        seconds = self.random.integers(first_day * 86400, last_day * 86400, len(rows))
        return SERVED_AT + pd.to_timedelta(seconds, "s")

    def candidates(self, push):
        """The ten that are shown, and then ten that hold no Art."""
        top, rest = self.drawn(10, push), self.drawn(10, -1)
        both = pd.concat([top, rest.assign(rank=rest["rank"] + 10)])
        both = both.drop_duplicates(["user_id", "item_id"]).sort_values(["user_id", "rank"])
        return both.assign(rank=both.groupby("user_id").cumcount() + 1).reset_index(drop=True)


def audit(history, lists, **arguments):
    return bias_audit.audit(history, arguments.pop("items", ITEMS), lists, **arguments)


def naive_excess(history, lists):
    """Of Art, for everyone, where each row of the lists is a slot."""
    chosen = history.drop_duplicates(["user_id", "item_id"])
    taste = (chosen.item_id <= SIZE).groupby(chosen.user_id).mean()
    slots = lists[lists.user_id.isin(taste.index)]
    return (slots.item_id <= SIZE).sum() / taste[slots.user_id].sum() - 1


def uses(result, input_name):
    own = result.input_columns.query("input_name == @input_name")
    return {
        row.column_name: row.used_as if pd.notna(row.used_as) else None for row in own.itertuples()
    }
