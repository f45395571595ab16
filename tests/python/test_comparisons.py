"""Is the candidate worse than what is live? `-m slow` is the full study."""

from collections import Counter
from datetime import datetime

import numpy as np
import pytest
from scipy import stats
from support import naive
from support.audits import Built
from support.cases import ITEMS
from support.simulation import SHARES, World, cells_of, coverage

GATE = {
    "until": "gate",
    "compare_to": "control",
    "policy": {"fail_on": "regression", "require_evidence": True},
}


def arms(world, design, control=None, candidate=None):
    users = np.arange(len(world.groups))
    first, second = {
        "paired": (users, users),
        "disjoint": (users[::2], users[1::2]),
        "half": (users[users % 3 != 0], users[users % 3 != 1]),
    }[design]
    return world.lists(control, first, algorithm="control"), world.lists(
        candidate, second, algorithm="candidate"
    )


@pytest.mark.parametrize("repeats", [100, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.parametrize("design", ["paired", "disjoint", "half"])
@pytest.mark.integration
def test_intervals_of_a_difference_cover_the_truth(design, repeats):
    world = World(np.random.default_rng(1), [120, 300] * repeats)
    built = world.audit(*arms(world, design), until="algorithm_comparisons", compare_to="control")
    cells = [
        cell
        for cell in cells_of(built, "algorithm_comparisons")
        if cell["verdict"] != "too_few_users"
    ]
    large = [cell for cell in cells if SHARES[cell["column"]] >= 0.1]
    print(
        f"{design}: {coverage(cells, prefix=''):.3f} of {len(cells)}; {coverage(large, prefix=''):.3f} of the large"
    )
    assert 0.93 <= coverage(cells, prefix="") <= 0.97


@pytest.mark.parametrize(
    ("worlds", "sizes"),
    [
        (1, (2000, 2000)),
        *(
            pytest.param(20, sizes, marks=pytest.mark.slow)
            for sizes in [(1000, 1000), (2000, 2000), (4000, 1000)]
        ),
    ],
)
@pytest.mark.integration
def test_the_gate_fails_a_worse_candidate_but_not_chance_a_season_or_a_repair(worlds, sizes):
    generator, outcomes = np.random.default_rng(2), Counter()
    # Everyone is shown 30% more of a category that is a fifth of their choices.
    boosts = {(0, 1): 0.3, (1, 1): 0.3}
    kinds = {
        "A/A": (None, None),
        "worse": (None, boosts),
        "season": (boosts, boosts),
        "repair": (boosts, None),
    }
    # Each test is an experiment, with its own draw of arms and lists.
    count = 5 if worlds == 1 else 10
    tests = {f"{kind} {n}": kind for kind in kinds for n in range(count)}
    for _ in range(worlds):
        world = World(generator, [sum(sizes) // 2] * 2)
        lists = [
            world.lists(boost, users, algorithm=arm, experiment=name)
            for name, kind in tests.items()
            for arm, boost, users in zip(
                ("control", "candidate"),
                kinds[kind],
                np.split(generator.permutation(sum(sizes)), sizes[:1]),
                strict=True,
            )
        ]
        rows = world.audit(*lists, names=tests, **GATE).values(
            "select experiment, reason from gate"
        )
        assert len(rows) == len(tests)
        outcomes.update((tests[name], reason) for name, reason in rows)
    print(sizes, sorted(outcomes.items(), key=str))
    assert outcomes["worse", "breach"] >= 0.9 * count * worlds
    assert min(outcomes["A/A", None], outcomes["repair", None]) >= 0.95 * count * worlds
    assert outcomes["season", "breach"] <= 0.05 * count * worlds


def test_verdicts_go_by_the_distance_from_zero():
    world = World(np.random.default_rng(3), [3000] * 4)
    control = {(0, 1): 0.4, (2, 1): -0.3}
    candidate = {(1, 1): -0.4, (2, 1): 0.3}
    built = world.audit(
        *arms(world, "paired", control, candidate), **GATE | {"until": "algorithm_comparisons"}
    )
    verdicts = {
        c["group"]: c["verdict"]
        for c in cells_of(built, "algorithm_comparisons")
        if c["column"] == 1
    }
    assert verdicts == {0: "better", 1: "worse", 2: "worse", 3: "same"}


def test_an_arm_that_was_logged_on_other_days_gets_no_verdict():
    """The control's log was down on the second day, when a season moved both arms."""
    world, later = World(np.random.default_rng(5), [2000]), datetime(2026, 3, 2)
    lists = [
        *arms(world, "disjoint"),
        world.lists({(0, 1): 0.8}, range(1, 2000, 2), algorithm="candidate", served_at=later),
    ]
    built = world.audit(*lists, **GATE)
    built.warehouse.build("algorithm_comparisons")
    assert built.values("select distinct verdict from algorithm_comparisons") == [("inconclusive",)]
    assert built.values("select caveat, measured from caveats") == [("arms_served_apart", 0.5)]
    assert built.values("select reason from gate") == [("all_clear_withheld",)]


def test_the_standard_error_of_a_difference_is_the_root_of_the_summed_squares():
    draw, day = np.random.default_rng(6), datetime(2026, 1, 1)
    inputs = {
        "interactions": [
            {"user_id": str(u), "item_id": i, "rating": 1, "occurred_at": day}
            for u in range(90)
            for i in draw.choice(ITEMS, 4)
        ],
        "users": [{"user_id": str(user), "gender": "FM"[user % 2]} for user in range(90)],
        "items": [{"item_id": item, "category": "ABC"[n % 3]} for n, item in enumerate(ITEMS)],
        "served_lists": [
            {
                "algorithm": name,
                "fold": None,
                "served_at": None,
                "user_id": str(user),
                "item_id": item,
                "rank": rank,
            }
            for name, users in {"old": range(60), "new": range(30, 90)}.items()
            for user in users
            for rank, item in enumerate(draw.choice(ITEMS, 3, replace=False), 1)
        ],
    }
    options = {"groups": ["gender"], "compare_to": "old", "position_weight": "log"}
    expected = naive.Audit(options, **inputs)
    built = Built({"audit_experiments": {"main": options}}, "algorithm_comparisons", **inputs)
    rows = built.rows("from algorithm_comparisons")
    assert len(rows) == 9
    for row in rows:
        cell = ("new", row["group_attribute"], row["user_group"], row["category"])
        own, other = expected.cells[cell], expected.cells["old", *cell[1:]]
        difference = own["excess_disparity"] - other["excess_disparity"]
        error, freedom = (
            expected.difference_error(cell, "old"),
            min(c["degrees_of_freedom"] for c in (own, other)),
        )
        assert row["excess_difference"] == pytest.approx(difference, abs=1e-9)
        assert row["ci_high"] == pytest.approx(
            difference + stats.t.ppf(0.975, freedom) * error, abs=1e-6
        )
        assert row["p_value"] == pytest.approx(
            2 * stats.t.sf(abs(difference) / error, freedom), abs=1e-5
        )
