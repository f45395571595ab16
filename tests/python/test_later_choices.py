"""People's real later choices as lists, on the two MovieLens sets that have times. docs/method.md has the figures."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support.batches import Batch
from support.movielens import hundred_thousand, latest_small, ranked

HORIZONS = {
    "the last ten": lambda n: (n - 10, False),
    "ten, twenty before the end": lambda n: (n - 20, False),
    "any of the last thirty": lambda n: (n - 30, True),
    "ten after the first twenty": lambda n: (0 * n + 20, False),
    "ten after the first third": lambda n: (n // 3, False),
    "ten after the first half": lambda n: (n // 2, False),
    "any of the second half": lambda n: (n // 2, True),
    "ten after three quarters": lambda n: (3 * n // 4, False),
    "any of the last quarter": lambda n: (3 * n // 4, True),
}


class Log:
    def __init__(self, ratings, items, **groups):
        self.ratings, self.items, self.groups = ratings, items, groups

    def parted(self, horizon, seed=0):
        """The seed orders the ratings of one second, and draws "any" of a period."""
        shuffled = self.ratings.sample(frac=1, random_state=seed, ignore_index=True)
        ratings = shuffled.sort_values("occurred_at", kind="stable")
        by_user = ratings.groupby("user_id")
        place, size = by_user.cumcount(), by_user.item_id.transform("size")
        cut, is_any = HORIZONS[horizon](size)
        is_kept = (cut >= 10) & (size - cut >= 10)
        later = ratings[is_kept & (place >= cut)]
        later = (later.sort_index() if is_any else later).groupby("user_id").head(10)
        return ratings[is_kept & (place < cut)], ranked(later)


@pytest.fixture(scope="module")
def logs(outside):
    ratings, items, users = hundred_thousand(outside("data/ml-100k"))
    return [
        Log(ratings, items, users=users, groups=["gender", "age"]),
        Log(*latest_small(outside("data/ml-latest-small")), groups=["activity"]),
    ]


def failures(logs, is_grouped, **policy):
    failed = []
    for log, seed in itertools.product(logs, range(5)):
        scenarios = {
            name: dict(zip(("interactions", "served_lists"), log.parted(name, seed), strict=True))
            for name in HORIZONS
        }
        batch = Batch(scenarios, log.items, policy, **log.groups if is_grouped else {})
        failed += [not batch[name].passed for name in HORIZONS]
    return failed


@pytest.mark.parametrize("is_grouped", [False, True])
def test_peoples_own_later_choices_seldom_fail(logs, is_grouped):
    failed = failures(logs, is_grouped)
    print(f"failed: {sum(failed)} of {len(failed)}")
    assert np.mean(failed) <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("is_grouped", [False, True])
def test_without_drift_they_mostly_fail(logs, is_grouped):
    failed = failures(logs, is_grouped, allow_drift=False)
    print(f"failed: {sum(failed)} of {len(failed)}")
    assert np.mean(failed) > 0.5


def planted(lists, items, category, change, draw):
    """Slots are swapped until the category has that much more or less of them."""
    inside = items.item_id[items.category == category].to_numpy()
    is_inside = lists.item_id.isin(inside)
    pool = lists.item_id[is_inside == (change > 0)]
    swapped = lists[is_inside != (change > 0)].sample(
        round(abs(change) * is_inside.sum()), random_state=draw
    )
    lists = lists.copy()
    lists.loc[swapped.index, "item_id"] = draw.choice(pool, len(swapped))
    return lists


@pytest.mark.slow
def test_half_as_much_again_or_half_as_little_is_found_as_often_as_without_drift(logs):
    found, draw = {True: [], False: []}, np.random.default_rng(0)
    for log, horizon in itertools.product(logs, HORIZONS):
        history, lists = log.parted(horizon)
        shares = history.merge(log.items).category.value_counts() / len(history)
        scenarios = {
            (category, change): planted(lists, log.items, category, change, draw)
            for category in shares.index[shares >= 0.08]
            for change in (0.5, -0.5)
        }
        for allow_drift, own in found.items():
            batch = Batch(scenarios, log.items, {"allow_drift": allow_drift}, interactions=history)
            for category, change in scenarios:
                findings = batch[category, change].findings
                own.append(
                    any((findings.category == category) & (findings.excess_disparity * change > 0))
                )
    print(
        f"found: {sum(found[True])} of {len(found[True])}, and {sum(found[False])} with no drift allowed"
    )
    assert np.mean(found[True]) >= np.mean(found[False]) - 0.03


def most_popular(history):
    best = history.item_id.value_counts().index
    lists = history.groupby("user_id").item_id.apply(
        lambda own: list(best.difference(own, sort=False)[:10])
    )
    return ranked(lists.explode().astype(int).reset_index())


def test_what_users_took_from_earlier_lists_hides_no_push_and_not_the_most_popular(logs):
    log, draw = logs[0], np.random.default_rng(0)
    history, lists = log.parted("the last ten")
    by_user, scenarios = history.groupby("user_id"), {}
    recent = history[4 * by_user.cumcount(ascending=False) < by_user.item_id.transform("size")]
    for category in ("Comedy", "Action", "Sci-Fi", "Romance"):
        taken = planted(recent.sample(frac=1 / 3, random_state=0), log.items, category, 0.6, draw)
        scenarios[category] = {
            "interactions": pd.concat([history.drop(taken.index), taken]),
            "served_lists": planted(lists, log.items, category, 0.6, draw),
        }
    looped, odds = log.ratings, np.exp(-0.1 * np.arange(10))
    for _ in range(20):
        shown = most_popular(looped)
        accepted = draw.choice(10, shown.user_id.max() + 1, p=odds / odds.sum()) + 1
        taken = shown[shown["rank"] == accepted[shown.user_id]].drop(columns="rank")
        looped = pd.concat([looped, taken.assign(occurred_at=looped.occurred_at.max() + 86400)])
    loop = {"interactions": looped, "served_lists": most_popular(looped)}
    batch = Batch(scenarios | {"loop": loop}, log.items)
    for category in scenarios:
        assert batch[category].findings.set_index("category").verdict[category] == "amplified"
    result = batch["loop"]
    assert not result.passed and not result.findings.empty
    assert result.taste_fit.slope_verdict[0] == "flattened"
