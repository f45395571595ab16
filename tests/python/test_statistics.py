"""Intervals and verdicts behave as promised on seeded simulations. `-m slow` is the full study."""

import numpy as np
import pytest
from scipy import stats
from support.simulation import SHARES, World, cells_of, coverage, simulate

# Five groups and everyone, by nine categories, make 54 cells.
NINE = np.array([0.2, 0.2, 0.15, 0.15, 0.1, 0.1, 0.05, 0.03, 0.02])
SIZES = [500, 500, 300, 100, 50]
WEIGHTS = [
    {},
    {"history_weight": "events"},
    {"history_weight": "weight"},
    {"position_weight": "log"},
    {"position_weight": {"geometric": 0.5}},
    {"user_weight": "equal"},
]


@pytest.mark.parametrize("repeats", [120, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("weights", WEIGHTS, ids=str)
@pytest.mark.integration
def test_intervals_cover_the_truth(weights, repeats):
    world = World(
        np.random.default_rng(1),
        [40, 60, 100, 300] * repeats,
        history_weight=weights.get("history_weight"),
    )
    users = np.arange(len(world.groups))
    if "user_weight" in weights:  # One user in ten loads the page ten times.
        users = np.repeat(users, np.where(users % 10, 1, 10))
    cells = cells_of(world.audit(world.lists(users=users), **weights))
    judged = [cell for cell in cells if cell["verdict"] != "too_few_users"]
    large = [cell for cell in judged if cell["user_count"] >= 100 and SHARES[cell["column"]] >= 0.1]
    rare = [cell for cell in judged if SHARES[cell["column"]] <= 0.05 and cell["user_count"] <= 100]
    print(f"{weights}: {coverage(large):.3f} of {len(large)} large cells, {coverage(judged):.3f} of "
          f"{len(judged)} judged, {coverage(rare):.3f} of {len(rare)} rare")  # fmt: skip
    if papers := [cell for cell in judged if cell["ci_low"] is not None]:
        print(f"  the paper's measure: {coverage(papers, prefix=''):.3f}")
        assert 0.93 <= coverage(papers, prefix="") <= 0.97
    assert 0.93 <= coverage(large) <= 0.97
    assert 0.93 <= coverage(judged) <= 0.97
    assert coverage(rare) >= 0.9


@pytest.mark.slow
@pytest.mark.integration
def test_intervals_cover_a_true_disparity():
    boosts = {(group, 1): 0.25 for group in range(1000)}
    cells = cells_of(simulate(np.random.default_rng(2), [100] * 1000, boosts=boosts))
    covered = coverage([cell for cell in cells if cell["column"] == 1], truth=0.25)
    print(f"coverage of +25%: {covered:.3f}")
    assert covered >= 0.93


@pytest.mark.integration
def test_chance_is_rarely_convicted_and_a_planted_disparity_is():
    """Each audit is an experiment with lists of its own, so that one run holds them all."""
    world = World(np.random.default_rng(3), SIZES, NINE)
    boosts = {f"fair {n}": None for n in range(150)}
    boosts |= {f"planted {n}": {(0, 0): 0.25} for n in range(10)}
    lists = [world.lists(boost, experiment=name) for name, boost in boosts.items()]
    cells = world.audit(*lists, names=boosts).rows("from bias_disparity")
    assert len(cells) == 54 * len(boosts)
    flagged = [cell for cell in cells if cell["verdict"] in ("amplified", "dampened")]
    alarms = {cell["experiment"] for cell in flagged if not boosts[cell["experiment"]]}
    found = [
        cell
        for cell in flagged
        if boosts[cell["experiment"]]
        and (cell["user_group"], cell["category"], cell["verdict"]) == ("0", "0", "amplified")
    ]
    print(f"{len(alarms)} false alarms in 150 audits, and {len(found)} of 10 plants found")
    # That is 12. A true rate of 5% stays within it 96 times in 100, and one of 15% once in 130.
    assert len(alarms) <= stats.binom.ppf(0.95, 150, 0.05)
    assert len(found) >= 9


@pytest.mark.slow
def test_at_most_5_percent_of_1000_audits_raise_a_false_alarm():
    generator, audits, false_alarms, found = np.random.default_rng(3), 1000, 0, 0
    for _ in range(audits):
        built = simulate(generator, SIZES, NINE)
        verdicts = [verdict for (verdict,) in built.values("select verdict from bias_disparity")]
        assert len(verdicts) == 54
        false_alarms += bool({"amplified", "dampened"} & set(verdicts))
        cells = cells_of(simulate(generator, SIZES, NINE, {(0, 0): 0.25}))
        found += any((c["group"], c["column"], c["verdict"]) == (0, 0, "amplified") for c in cells)
    print(f"of {audits} audits, {false_alarms} raised a false alarm and {found} found the plant")
    assert false_alarms <= 0.05 * audits
    assert found >= 0.9 * audits


def test_a_missing_category_is_dampened_only_in_a_large_group():
    cells = cells_of(simulate(np.random.default_rng(4), [400, 20], boosts={(0, 6): -1, (1, 6): -1}))
    verdicts = {
        c["group"]: (c["output_preference_ratio"], c["verdict"]) for c in cells if c["column"] == 6
    }
    assert verdicts == {0: (0, "dampened"), 1: (0, "too_few_users")}


def test_q_values_equal_scipys():
    built = simulate(np.random.default_rng(5), SIZES, NINE, {(0, 0): 0.25})
    p_values, q_values = zip(
        *built.values("select p_value, q_value from bias_disparity where p_value is not null"),
        strict=True,
    )
    assert q_values == pytest.approx(stats.false_discovery_control(p_values), abs=1e-12)
