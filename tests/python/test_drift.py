"""What people's own drift excuses, what it must not, and the reference points."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from support.audits import Built
from support.batches import Batch
from support.habits import ITEMS, People, day
from support.sentences import doubted
from support.words import unmarked


def of_a(rows, group="all"):
    [row] = rows[(rows.category == "A") & (rows.user_group == group)].itertuples()
    return row


def drift_of_a(result):
    return result.taste_drift.set_index("category").drift["A"]


def clicks(lists, count):
    return lists[lists["rank"] <= count][["user_id", "item_id"]].assign(occurred_at=day(101))


@pytest.fixture(scope="module")
def seasons():
    people = People(size=2500)
    steady, rising = people.history(), people.history(latest=people.odds(1.3))
    pushed, in_season = people.lists(people.odds(1.6)), people.lists(people.odds(1.3))
    third = people.odds(1.2)  # A third of the latest choices at +60%.
    lone = steady.assign(occurred_at=steady.occurred_at.where(steady.user_id < 40, day(0)))
    few = pd.concat([lone[lone.user_id >= 40], rising[rising.user_id < 40]])
    scenarios = {
        "steady": (steady, people.lists()),
        "in season": (rising, in_season),
        "out of season": (steady, in_season),
        "against the season": (rising, people.lists(people.odds(0.7))),
        "no times": (rising.assign(occurred_at=day(0)), in_season),
        "few times": (few, in_season),
        "a third taken": (people.history(latest=third), pushed),
        "all taken": (people.history(latest=people.odds(3)), people.lists(people.odds(3))),
        "clicked": (pd.concat([steady, clicks(pushed, 7)]), pushed),
        "clicked, untimed": (pd.concat([steady, clicks(pushed, 7)]), pushed.assign(served_at=None)),
    }
    users = pd.DataFrame({"user_id": range(people.size), "plan": ["free", "paid"] * 1250})
    named = {
        name: {"interactions": history, "served_lists": lists, "users": users}
        for name, (history, lists) in scenarios.items()
    }
    return Batch(named, ITEMS, groups=["plan"])


def test_drift_is_the_latest_quarter_against_the_rest_with_each_user_counted_once():
    # Of five choices the latest two are the quarter. So the shares of A are 1/3 then 1, and 1 then 0.
    chosen = {"u": ["A1", "B1", "B2", "A2", "A3"], "v": ["A1", "B1"], "w": ["A1"]}
    built = Built(
        {"audit_policy": {"min_group_size": 2}},
        "taste_drift",
        interactions=[
            {"user_id": user, "item_id": item, "occurred_at": day(number)}
            for user, items in chosen.items()
            for number, item in enumerate(items)
        ],
        items=[{"item_id": c + n, "category": c} for c in "AB" for n in "1234"],
        served_lists=[{"user_id": user, "item_id": "A4", "rank": 1} for user in chosen],
    )
    assert built.values(
        "select category, user_count, earlier_share, latest_share, drift from taste_drift order by 1"
    ) == [
        ("A", 2, pytest.approx(2 / 3), 0.5, pytest.approx(-0.25)),
        ("B", 2, pytest.approx(1 / 3), 0.5, pytest.approx(0.5)),
    ]


def test_lists_that_follow_a_season_pass_and_both_figures_are_told(seasons):
    result = seasons["in season"]
    cell, drift = of_a(result.bias_disparity), drift_of_a(result)
    assert drift == pytest.approx(0.3, abs=0.07)
    assert (cell.verdict, cell.is_excused_by_drift, result.passed) == ("within_drift", True, True)
    for group in ("all", "free", "paid"):
        own = of_a(result.bias_disparity, group)
        assert (own.fair_low, own.fair_high) == pytest.approx((-0.1, 1.1 * (1 + drift) - 1))
    opening = " ".join(unmarked(result.to_dict())["opening"])
    assert f"A is at {cell.excess_disparity:+.0%} for all users" in opening
    assert f"people's own latest choices of it are at {drift:+.0%}" in opening
    assert "None is clearly treated unlike the others, by plan." in opening
    assert {"scale", "excused", "treated_alike"} <= set(doubted(result))


def test_steady_people_excuse_nothing_and_a_season_excuses_only_its_own_side(seasons):
    steady = seasons["steady"]
    assert steady.passed and "Drift" not in unmarked(steady)
    assert "within_drift" not in set(steady.bias_disparity.verdict)
    assert of_a(seasons["out of season"].findings).verdict == "amplified"
    assert of_a(seasons["against the season"].findings).verdict == "dampened"


@pytest.mark.parametrize(
    ("name", "reason"), [("no times", "no times put"), ("few times", "too few users")]
)
def test_drift_that_cannot_be_measured_well_is_not_allowed_for_and_that_is_told(
    seasons, name, reason
):
    result = seasons[name]
    assert of_a(result.findings).verdict == "amplified"
    assert of_a(result.bias_disparity).fair_high == 0.1
    [scale] = [line for line in unmarked(result.to_dict())["opening"] if line.startswith("Scale")]
    assert "was not allowed for" in scale and reason in scale


def test_a_push_is_found_although_users_took_choices_from_it(seasons):
    assert of_a(seasons["a third taken"].findings).verdict == "amplified"
    result = seasons["all taken"]
    assert drift_of_a(result) > 1
    assert of_a(result.bias_disparity).fair_high == pytest.approx(1.1 * 1.5 - 1)
    assert of_a(result.findings).verdict == "amplified"


@pytest.mark.parametrize("name", ["clicked", "clicked, untimed"])
def test_choices_from_the_audited_lists_are_no_drift(seasons, name):
    assert abs(drift_of_a(seasons[name])) < 0.07
    assert of_a(seasons[name].findings).verdict == "amplified"


@pytest.fixture(scope="module")
def season():
    people = People(1, 1200)
    return people.history(latest=people.odds(1.4)), people.lists(people.odds(1.4))


def test_the_advice_to_allow_for_no_drift_gives_a_finding(season):
    history, lists = season
    result = bias_audit.audit(history, ITEMS, lists, policy={"allow_drift": False})
    assert (of_a(result.findings).verdict, result.passed) == ("amplified", False)
    cells = result.bias_disparity
    assert (set(cells.fair_low), set(cells.fair_high)) == ({-0.1}, {0.1})
    assert cells.q_value.equals(cells.drift_q_value)
    assert result.taste_fit.fair_slope.equals(result.taste_fit.reliability)


def test_drift_applies_to_held_out_choices_only_if_they_are_the_latest(season):
    history, lists = season[0], season[1].assign(algorithm="live")
    given, folded = (
        {"split": {"method": "given"}},
        lists.assign(fold=0, served_at=None, algorithm="offline"),
    )
    later = pd.concat([history.assign(is_test=False), clicks(lists, 5).assign(is_test=True)])
    later = later.drop_duplicates(["user_id", "item_id"])
    scenarios = {
        "latest": {"interactions": later, "served_lists": folded, **given},
        "random": {"interactions": history.assign(is_test=history.index % 7 == 0), "served_lists": folded, **given},
        "holdout": {"interactions": history.assign(is_test=False), "served_lists": folded},
        "catalog": {"interactions": history.assign(is_test=False), "served_lists": lists, "against": "catalog"},
        "whole": {"interactions": history.assign(is_test=False), "served_lists": lists},
    }  # fmt: skip
    batch = Batch(scenarios, ITEMS)
    assert {name: batch[name].taste_fit.no_drift_reason.fillna("")[0] for name in scenarios} == {
        "latest": "", "random": "random_folds", "holdout": "random_folds", "catalog": "fixed_shares", "whole": "",
    }  # fmt: skip
    assert drift_of_a(batch["latest"]) == pytest.approx(drift_of_a(batch["whole"]))
    for name in ("random", "holdout", "catalog"):
        assert batch[name].taste_drift.empty
        assert set(batch[name].bias_disparity.fair_high) == {0.1}


def test_the_reference_points_equal_an_audit_of_the_same_lists():
    people = People(2, 300, skew=1)
    history = people.history(latest=people.odds(1.4)).drop_duplicates(["user_id", "item_id"])
    history = history[history.occurred_at >= day(history.user_id % 9)]
    by_user = history.groupby("user_id")
    is_latest = 4 * by_user.cumcount(ascending=False) < by_user.item_id.transform("size")
    counts = history.item_id.astype(str).value_counts().sort_index()
    best = counts.sort_values(ascending=False, kind="stable").index.astype(int)
    popular = by_user.item_id.apply(lambda own: list(best.difference(own, sort=False)[:10]))

    def ranked(rows):
        return rows[["user_id", "item_id"]].assign(rank=rows.groupby("user_id").cumcount() + 1)

    scenarios = {
        "audit": {"served_lists": people.lists()},
        "most_popular": {"served_lists": ranked(popular.explode().astype(int).reset_index())},
        "own_choices": {
            "interactions": history[~is_latest],
            "served_lists": ranked(history[is_latest]),
            "user_weight": "equal",
        },
    }
    batch = Batch(scenarios, ITEMS, interactions=history)
    points = batch["audit"].reference_points.set_index("reference")
    for name in ("most_popular", "own_choices"):
        columns = ["user_count", "moved_share", "taste_slope"]
        assert list(points.loc[name, columns]) == pytest.approx(
            list(batch[name].taste_fit.loc[0, columns])
        )
    cells = batch["own_choices"].bias_disparity[
        ["excess_disparity", "excess_ci_low", "excess_ci_high"]
    ]
    assert np.allclose(batch["audit"].taste_drift[["drift", "ci_low", "ci_high"]], cells)
    assert set(batch["audit"].bias_disparity.algorithm) == {"served"}


def test_runs_of_one_category_flatten_no_fair_system_and_excuse_none_that_follows_nobody():
    people = People(3)
    history, fair = people.history(30, run=2), people.lists()
    flat = people.lists(np.tile(people.tastes.mean(axis=0), (people.size, 1)))
    flattened = people.history(latest=np.tile(people.tastes.mean(axis=0), (people.size, 1)))
    untimed = history.assign(occurred_at=day(0))
    scenarios = {
        (name, lists is fair): {"interactions": own, "served_lists": lists}
        for name, own in {"timed": history, "untimed": untimed, "flattened": flattened}.items()
        for lists in (fair, flat)
    }
    batch = Batch(scenarios, ITEMS)
    assert {key: batch[key].passed for key in scenarios} == {key: key[1] for key in scenarios}
    timed, untimed = (batch[name, True].taste_fit.loc[0] for name in ("timed", "untimed"))
    assert timed.slope_gap_ci_high < -0.1
    assert (timed.slope_verdict, untimed.slope_verdict) == ("within_drift", "inconclusive")
    assert timed.fair_slope == batch["timed", True].reference_points.taste_slope[1]
    assert untimed.fair_slope - 0.1 == pytest.approx(untimed.reliability / 2)
    assert doubted(batch["timed", True])["excused_slope"]


def test_many_small_moves_count_only_beyond_the_drift():
    draw, size = np.random.default_rng(0), 3000
    items = pd.DataFrame({"item_id": range(6000), "category": np.arange(6000) % 60})
    season = np.where(items.category % 2, 1.3, 0.7) / 6000

    def picks(count, odds=None):
        users = np.repeat(range(size), count)
        return pd.DataFrame({"user_id": users, "item_id": draw.choice(6000, len(users), p=odds)})

    earlier = picks(45).assign(occurred_at=day(0))
    lists = picks(10, season).assign(served_at=day(100), rank=np.tile(range(1, 11), size))
    batch = Batch(
        {
            name: {
                "interactions": pd.concat([earlier, picks(15, odds).assign(occurred_at=day(1))]),
                "served_lists": lists,
            }
            for name, odds in {"season": season, "steady": None}.items()
        },
        items,
    )
    assert batch["season"].passed and batch["season"].taste_fit.moved_share_low[0] > 0.06
    assert list(batch["steady"].checks.dropna(subset="gate_reason").check_name) == ["moved_share"]
