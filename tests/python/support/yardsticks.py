"""A small shop, and docs/yardsticks.md in pandas, with a dense table of users by categories."""

import numpy as np
import pandas as pd
import pytest

from .naive import slot_amount

_START = pd.Timestamp("2026-03-01")
_CLOSED = [{"category": "b", "region": "North"}, {"category": ["C"], "region": "South", "plan": 2}]
EXPERIMENTS = {
    name: {"groups": ["region", "surface"], "compare_to": "live", "list_length": 4, **options}
    for name, options in {
        "catalog": {"against": "catalog", "unavailable": _CLOSED, "position_weight": "log"},
        "target": {
            "against": {"a": {"at_least": 0.4}, "B": 0.25, "D": {"at_most": 0.2}},
            "user_weight": "equal",
            "position_weight": {"geometric": 0.7},
        },
        "mix": {
            "against": {"A": 0.4, "B": 0.3, "C": 0.2, "D": 0.1},
            "overlap": "fractional",
            "unavailable": _CLOSED,
        },
        "closed": {"unavailable": _CLOSED, "history_weight": "events", "overlap": "fractional"},
        "own": {"category_by": {"own": "country"}, "history_weight": "weight"},
        "own_catalog": {"category_by": {"own": "country"}, "against": "catalog"},
        "makers": {"category_by": {"popularity_of": "maker"}, "position_weight": "log"},
    }.items()
}


def shop(seed, size=90):
    """Category E has only items that are gone. A tenth of the users have no history, and no item is Peruvian."""
    generator, count = np.random.default_rng(seed), 60
    items = pd.DataFrame({"item_id": range(count), "category": list("AAABBCCDDE") * 6})
    items = items.assign(
        country=generator.choice(["BR", "RU", "US", None], count),
        maker=generator.integers(0, 14, count),
        available_from=_START + pd.to_timedelta(generator.choice([-50, -50, -50, 9], count), "D"),
        available_until=_START + pd.to_timedelta(np.where(items.category == "E", -3, 30), "D"),
    )
    seconds = items[(items.category == "A") & (items.item_id % 4 == 0)].assign(category="C")
    users = pd.DataFrame({"user_id": range(size)}).assign(
        region=generator.choice(["North", "South"], size),
        plan=generator.choice([1, 2], size),
        country=generator.choice(["br", "RU", "US", "PE"], size),
    )
    events = pd.DataFrame({"user_id": generator.integers(size // 10, size, 12 * size)}).assign(
        item_id=(count * generator.random(12 * size) ** 2).astype(int),
        weight=generator.choice([0.5, 1, 7], 12 * size),
    )
    lists = pd.DataFrame(
        [
            (algorithm, user, item, rank, _START + pd.Timedelta(hours=13 * visit), surface)
            for algorithm in ("live", "next")
            for user in range(size)
            for visit, surface in enumerate(
                generator.choice(["home", "mail"], generator.integers(4))
            )
            for rank, item in enumerate(generator.choice(count, 5, replace=False), 1)
        ],
        columns=["algorithm", "user_id", "item_id", "rank", "served_at", "surface"],
    )
    frames = {"interactions": events, "users": users, "served_lists": lists}
    frames["items"] = pd.concat([items, seconds], ignore_index=True)
    for frame in frames.values():
        for column in frame.select_dtypes("datetime"):
            frame[column] = frame[column].dt.as_unit("us")
    return frames


class Dense:
    def __init__(self, options, interactions, users, items, served_lists):
        self.options, self.users, self.lists = options, users.set_index("user_id"), served_lists
        times = served_lists.served_at
        items = items.assign(
            is_available=(items.available_from <= times.max())
            & (items.available_until >= times.min())
        )
        rows = self.rows = self._labelled(items, users, interactions)
        rows["weight"] = 1.0
        if options.get("overlap") == "fractional":
            rows["weight"] /= rows.groupby(["user_id", "item_id"]).category.transform("size")

        is_closed = ~rows.groupby("category").is_available.transform("any")
        for entry in options.get("unavailable", []):
            tests = [rows[key].astype(str).str.lower().isin([str(v).lower() for v in np.ravel(values)])
                     for key, values in entry.items()]  # fmt: skip
            is_closed |= np.all(tests, axis=0)
        rows = rows[~is_closed.groupby([rows.user_id, rows.item_id]).transform("any")]

        against = options.get("against", "history")
        if against == "history":
            pairs = interactions.groupby(["user_id", "item_id"]).weight
            amounts = {"events": pairs.size(), "weight": pairs.sum()}.get(
                options.get("history_weight"), pairs.size().clip(upper=1)
            )
            self.shares = self._shares(rows.merge(amounts.rename("amount").reset_index()))
            return
        self.shares = stock = self._shares(rows[rows.is_available].assign(amount=1.0))
        if against != "catalog":
            stated = {
                c.upper(): next(iter(t.values())) if isinstance(t, dict) else t
                for c, t in against.items()
            }
            self.shares = (stock[list(stated)] > 0) * pd.Series(stated)
            if np.isclose(sum(stated.values()), 1):
                self.shares = self.shares.div(self.shares.sum(axis=1), axis=0)

    def _labelled(self, items, users, interactions):
        """A row for each user, item and category."""
        kind = self.options.get("category_by", {})
        if "popularity_of" in kind:
            items = items.drop_duplicates("item_id")
            counts = (
                interactions.drop_duplicates(["user_id", "item_id"])
                .merge(items)
                .maker.value_counts()
            )
            above = items.maker.map(
                lambda m: counts[counts > counts.get(m, 0)].sum() / counts.sum()
            )
            items = items.assign(
                category=np.select([above < 0.2, above < 0.8], ["head", "mid"], "tail")
            )
        rows = users.merge(items, how="cross", suffixes=("", "_of_item"))
        if "own" in kind:
            rows = rows.drop_duplicates(["user_id", "item_id"])
            is_own = rows.country.str.upper() == rows.country_of_item
            rows = rows.assign(category=np.where(is_own, "own", "other"))
        return rows

    def _sums(self, rows):
        """Users by categories, and each user's total."""
        parts = (rows.amount * rows.weight).groupby([rows.user_id, rows.category]).sum()
        parts = parts.unstack(fill_value=0).reindex(
            columns=self.rows.category.unique(), fill_value=0
        )
        return parts, rows.drop_duplicates(["user_id", "item_id", "slot"]).groupby(
            "user_id"
        ).amount.sum()

    def _shares(self, rows):
        parts, totals = self._sums(rows.assign(slot=0))
        return parts.div(totals, axis=0)

    def counts(self, algorithm, attribute, group, is_inside=True):
        """b and e, as users by categories, and m."""
        slots = self.lists.join(self.users, "user_id").assign(all="all", slot=self.lists.index)
        slots = slots[
            (slots.algorithm == algorithm) & (slots["rank"] <= self.options["list_length"])
            & ((slots[attribute] == group) == is_inside) & slots.user_id.isin(self.shares.index)
        ]  # fmt: skip
        amounts = slots["rank"].map(
            lambda rank: slot_amount(rank, self.options.get("position_weight"))
        )
        b, m = self._sums(
            slots[["user_id", "item_id", "slot"]].assign(amount=amounts).merge(self.rows)
        )
        if self.options.get("user_weight") == "equal":
            b, m = b.div(m, axis=0), m / m
        return b[self.shares.columns], self.shares.loc[m.index].mul(m, axis=0), m

    def residuals(self, *group, is_inside=True):
        """q z, by user and category."""
        b, e, _ = self.counts(*group, is_inside)
        return (b - b.sum() / e.sum() * e) / e.sum()


def assert_like_pandas(result, inputs, experiments=EXPERIMENTS):
    for name, options in experiments.items():
        dense, cells = Dense(options, **inputs), result.bias_disparity.query("experiment == @name")
        groups = cells.groupby(["algorithm", "group_attribute", "user_group"])
        assert len(groups) == 2 * 5
        for group, found in groups:
            (b, e, m), found = dense.counts(*group), found.set_index("category")
            assert sorted(found.index) == sorted(b.columns)
            expected = {
                "user_count": len(m) + 0 * b.sum(),
                "expected_preference_ratio": e.sum() / m.sum(),
                "output_preference_ratio": b.sum() / m.sum(),
                "excess_disparity": (b.sum() / e.sum() - 1).where(e.sum() > 0),
            }
            met = (e > 0) | ((b > 0) & ("against" not in options))
            size = np.floor(met.mul(m, axis=0).sum() ** 2 / met.mul(m * m, axis=0).sum() + 0.5)
            squares = ((b / b.sum() - e / e.sum()) ** 2).sum() * len(m) / (len(m) - 1)
            errors = np.maximum(np.sqrt(squares), 1.5 / size)
            expected["excess_standard_error"] = errors.where((b.sum() > 0) & (e.sum() > 0))
            for column, values in expected.items():
                assert found[column].to_dict() == pytest.approx(
                    values.to_dict(), abs=1e-9, nan_ok=True
                ), (name, group, column)
