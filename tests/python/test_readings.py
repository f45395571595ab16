"""Verdicts that hang on one way of reading the log. Each has a clean twin, and the advice is followed."""

import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
import yaml
from support import cases
from support.audits import Built
from support.batches import Batch
from support.simulation import MEN, World, two_tastes
from support.words import unmarked

START = pd.Timestamp("2026-01-01")


def frames(world, *lists):
    inputs = {name: rows.to_pandas() for name, rows in world.inputs(*lists).items()}
    return inputs | {"served_lists": inputs["served_lists"].drop(columns="served_at")}


def category_of(rows):
    return rows.item_id // 600


def shares(rows, size=4):
    counts = pd.crosstab(rows.user_id, category_of(rows)).reindex(columns=range(size), fill_value=0)
    return counts.div(counts.sum(axis=1), axis=0).to_numpy()


def cell(rows, category, group="all"):
    [row] = rows.query(f"category == '{category}' and user_group == '{group}'").itertuples()
    return row


def advised(result):
    [(key, value)] = re.findall(
        r'(\w+)(?:=| to )("[^"]+"|[\d.]+)(?: to audit\(\))?\.(?!\d)', result.caveats.message[0]
    )
    return {key: yaml.safe_load(value)}


@pytest.fixture(scope="module")
def world():
    generator = np.random.default_rng(0)
    tastes = generator.dirichlet(MEN * 6, 2000)
    return World(generator, [2000], MEN, tastes=tastes, lengths=np.full(2000, 80))


@pytest.mark.integration
def test_a_category_that_users_rate_low_is_not_owed_to_them(world):
    history, scenarios = world.interactions.to_pandas(), {}
    for disliked in (0.5, 1):
        is_low = (category_of(history) == 3) & (world.generator.random(len(history)) < disliked)
        rated = history.assign(
            rating=np.where(is_low, 1, world.generator.integers(3, 6, len(history)))
        )
        lists = frames(world, world.lists(odds=shares(history[~is_low])))["served_lists"]
        own = {"served_lists": lists, "interactions": rated}
        scenarios[disliked, "rated"], scenarios[disliked, "followed"] = own, own | {"min_rating": 3}
        shuffled = rated.assign(rating=world.generator.permutation(rated.rating))
        scenarios[disliked, "twin"] = own | {"interactions": shuffled}
    batch = Batch(scenarios, frames(world, world.lists())["items"])

    for disliked in (0.5, 1):
        result, followed, twin = (batch[disliked, kind] for kind in ("rated", "followed", "twin"))
        assert (cell(result.findings, 3).caveats, result.passed) == ("low_ratings", False)
        assert advised(result) == {"min_rating": 3}
        assert followed.passed
        assert "low_ratings" not in set(followed.second_readings.reading)
        assert (cell(twin.findings, 3).verdict, twin.caveats.empty) == ("dampened", True)

    result = batch[0.5, "rated"]
    excess = cell(result.findings, 3).excess_disparity
    assert excess == pytest.approx(-0.45, abs=0.05)
    assert (
        abs(cell(result.second_readings.query("reading == 'low_ratings'"), 3).excess_disparity)
        < 0.05
    )
    assert re.search(
        f"is off by {excess:+.0%} for everyone, but [-+]?[0-4]% without low", unmarked(result)
    )
    assert "3 is off by -100% for everyone, but not chosen at all without" in unmarked(
        batch[1, "rated"]
    )


@pytest.mark.integration
def test_a_category_that_was_launched_late_is_read_against_the_latest_history(world):
    history = world.interactions.to_pandas()
    days = world.generator.integers(300, size=len(history))
    history["occurred_at"] = START + pd.to_timedelta(days, "D")
    launched = history[(category_of(history) != 3) | (days >= 260)]
    inputs = frames(world, world.lists()) | {"interactions": launched}

    result = bias_audit.audit(**inputs)
    reading = cell(result.second_readings.query("reading == 'recent_history'"), 3)
    assert cell(result.findings, 3).excess_disparity > 4
    assert (list(result.caveats.caveat), reading.raises_caveat) == (["recent_history"], True)
    assert abs(reading.excess_disparity) < 0.06
    followed = bias_audit.audit(**inputs, **advised(result))
    assert followed.findings.empty
    assert cell(followed.bias_disparity, 3).excess_disparity == pytest.approx(
        reading.excess_disparity
    )

    redated = launched.assign(occurred_at=world.generator.permutation(launched.occurred_at))
    twin = bias_audit.audit(**inputs | {"interactions": redated})
    assert (cell(twin.findings, 3).verdict, twin.caveats.empty) == ("amplified", True)


def test_a_history_that_ends_before_history_after_is_refused(world):
    inputs = frames(world, world.lists(users=range(50)))
    inputs["interactions"]["occurred_at"] = START
    with pytest.raises(
        bias_audit.AuditError, match="with a time after 2026-01-01 23:59:59"
    ) as refusal:
        bias_audit.audit(**inputs, history_after="2026-01-01")
    assert len(refusal.traceback) <= 2


@pytest.mark.integration
def test_listed_items_with_more_labels_are_split_over_them():
    generator, even = np.random.default_rng(1), np.full(6, 1 / 6)
    world = World(generator, [2000], even)
    inputs = frames(world, world.lists())
    inputs["served_lists"]["item_id"] += 10_000
    listed = inputs["items"].assign(item_id=inputs["items"].item_id + 10_000)
    other = listed.assign(category=(listed.category + 1 + listed.item_id % 5) % 6)
    inputs["items"] = pd.concat([inputs["items"], listed, other[other.item_id % 2 == 0]])

    result = bias_audit.audit(**inputs)
    assert list(result.findings.verdict) == ["amplified"] * 6
    assert set(result.findings.caveats) == {"split_labels"}
    assert bias_audit.audit(**inputs, **advised(result)).findings.empty

    inputs = frames(world, world.lists({(0, 1): 0.6}))
    extra = inputs["items"].query("item_id % 7 == 3").assign(category=9)
    twin = bias_audit.audit(**inputs | {"items": pd.concat([inputs["items"], extra])})
    assert "split_labels" in set(twin.second_readings.reading)
    assert cell(twin.findings, 1).verdict == "amplified"
    assert pd.isna(cell(twin.findings, 1).caveats)


@pytest.mark.parametrize("repeats", [False, True])
def test_a_small_category_runs_out_for_fans_who_are_not_shown_what_they_had(repeats):
    """Fans chose 10 of its 12 items among 20, so they are owed five slots and have two items left."""
    small, large = [f"A{n}" for n in range(12)], [f"B{n}" for n in range(40)]
    is_fan = dict(enumerate([True, False] * 150))
    history = {user: small[:10] + large[:10] if fan else large[:20] for user, fan in is_fan.items()}
    shown = small[:2] if repeats else small[10:]
    lists = {user: shown + large[30:38] if fan else large[30:] for user, fan in is_fan.items()}
    items = pd.DataFrame({"item_id": small + large, "category": ["A"] * 12 + ["B"] * 40})
    result = bias_audit.audit(
        history, items, {u: np.roll(own, u // 2).tolist() for u, own in lists.items()}
    )
    assert cell(result.findings, "A").excess_disparity == pytest.approx(-0.6)
    assert list(result.caveats.caveat) == ([] if repeats else ["small_category"])
    assert ("The category A has too few items (12)" in unmarked(result)) != repeats


def test_groups_that_were_made_from_the_history_are_called_so():
    generator, even = np.random.default_rng(2), np.full(4, 0.25)
    tastes = generator.dirichlet(even * 12, 3000)
    world = World(generator, [3000], even, tastes=tastes, lengths=np.full(3000, 10))
    earlier = np.array([generator.multinomial(10, taste) for taste in tastes]) / 10
    rules = {
        "favourite": lambda basis: basis.argmax(axis=1),
        "threshold": lambda basis: basis[:, 0] > 0.35,
    }
    bases = {"history": world.odds, "earlier": earlier, "tastes": tastes}
    users = pd.DataFrame(
        {f"{rule}_{name}": rules[rule](bases[name]) for rule in rules for name in bases}
    )
    lists = {
        name: world.lists(odds=np.tile(even, (3000, 1)) if name == "tastes" else tastes)
        for name in bases
    }
    batch = world.batch(
        {own: {"served_lists": lists[own.split("_")[1]], "groups": [own]} for own in users},
        users=users.assign(user_id=range(3000)),
    )
    for rule in rules:
        result, twin = batch[f"{rule}_history"], batch[f"{rule}_tastes"]
        assert list(result.caveats.caveat) == ["groups_from_history"]
        assert set(result.findings.caveats) == {"groups_from_history"}
        assert (
            f"The groups of {rule}_history seem to be made from the history"
            in result.caveats.message[0]
        )
        assert batch[f"{rule}_earlier"].findings.empty
        assert (len(twin.findings) > 0, twin.caveats.empty) == (True, True)


@pytest.fixture(scope="module")
def genders():
    return two_tastes(np.random.default_rng(3), 2000)


def stereotyped(world, **columns):
    """Each team's own category is sorted to the top."""
    lists = world.lists(**columns).to_pandas()
    is_other = category_of(lists) != world.groups[lists.user_id]
    order = (100 * is_other + lists["rank"]).groupby(lists.user_id).rank()
    return lists.assign(rank=order.astype(int))


def test_a_stereotype_that_is_sorted_to_the_top_withholds_the_all_clear(genders):
    lists = stereotyped(genders)
    scenarios = {
        "twin": genders.lists(),
        "sorted": lists,
        "followed": {"served_lists": lists, "position_weight": "log"},
    }
    twin, result, followed = map(genders.batch(scenarios, groups=["team"]).under, scenarios)
    assert (twin.passed, set(twin.second_readings.reading)) == (True, {"top_slots"})
    assert (list(result.gate.reason), len(result.findings)) == (["all_clear_withheld"], 0)
    assert cell(result.bias_disparity, 0, "0").verdict == "inconclusive"
    assert advised(result) == {"position_weight": "log"}
    text, brief = str(result), result.to_brief()
    assert re.match("Failed: “.*” shows .* at the top of its lists.\n", text)
    assert "Can the data be trusted? Yes" in text
    assert "with the top slots weighted." in brief and not re.search(r"_|\(\)", brief)
    assert cell(followed.findings, 0, "0").verdict == "amplified"
    assert followed.second_readings.empty


@pytest.mark.integration
def test_a_release_fails_on_its_top_slots_only_if_the_baselines_are_fairer(genders):
    reasons = {(False, True): ["all_clear_withheld"], (True, True): [], (True, False): []}
    scenarios = {
        (size, sorts): [
            (stereotyped if is_sorted else World.lists)(
                genders, boosts={(0, 0): size, (1, 1): size}, algorithm=name
            )
            for name, is_sorted in zip(("live", "candidate"), sorts, strict=True)
        ]
        for size in (0, 0.3)
        for sorts in reasons
    }
    batch = genders.batch(scenarios, groups=["team"], compare_to="live")
    for size, sorts in scenarios:
        result = batch[size, sorts]
        assert list(result.gate.reason.dropna()) == reasons[sorts]
        assert result.passed or "position_weight" in unmarked(result)


def test_an_algorithm_gets_one_caveat_from_its_readings(genders):
    lists, history = stereotyped(genders), genders.interactions.to_pandas().assign(rating=5)
    disliked = history.query("item_id // 600 == 3").assign(rating=1)
    history = pd.concat([history, disliked.assign(item_id=disliked.item_id + 600)])
    items = pd.DataFrame({"item_id": range(3000), "category": np.arange(3000) // 600})
    inputs = frames(genders, genders.lists())
    inputs |= {"interactions": history, "served_lists": lists, "items": items}
    result = bias_audit.audit(**inputs, groups=["team"], policy={"tolerance": 0.25})
    assert list(result.caveats.caveat) == ["top_slots"]
    assert "also has findings that hang on low_ratings (min_rating: 5)." in unmarked(result)
    assert cell(result.findings, 4).caveats == "low_ratings"


@pytest.mark.parametrize("weight", ["pairs", "events", "weight"])
def test_each_reading_equals_the_audit_with_its_setting(weight):
    inputs = cases.random_inputs(5)
    options = {"groups": ["gender"], "history_weight": weight, "split": {"method": "kfold"}}
    main = Built(cases.variables_for({"main": options}), "second_readings", **inputs)
    settings = dict(
        main.values(
            "select distinct reading, setting from second_readings where setting is not null"
        )
    )
    assert len(settings) == 4 + (weight == "pairs")
    experiments = {name: options | yaml.safe_load(text) for name, text in settings.items()}
    others = Built(cases.variables_for(experiments), "bias_disparity", **inputs)

    def figures(built, table, name):
        return pd.DataFrame(
            built.rows(
                f"""select {name} as name, algorithm, user_group, category, user_count, excess_disparity,
                excess_ci_low, excess_ci_high from {table} where {name} != 'users_without_history'
                order by all"""
            )
        )

    pd.testing.assert_frame_equal(
        figures(main, "second_readings", "reading"),
        figures(others, "bias_disparity", "experiment"),
        atol=1e-9,
    )


def test_a_reading_that_cannot_differ_is_not_run(world):
    inputs = frames(world, world.lists(users=range(100)))
    inputs["interactions"] = inputs["interactions"].assign(rating=4, occurred_at=START)
    assert bias_audit.audit(**inputs, list_length=1).second_readings.empty


def test_readings_of_a_large_log_rest_on_a_sample_of_the_users_with_lists():
    users = np.arange(130_000)
    history = pd.DataFrame({"user_id": users, "item_id": users % 2, "rating": 5})
    history = pd.concat([history, history.assign(item_id=2, rating=1)])
    lists = pd.concat(
        pd.DataFrame({"user_id": users[:55_000], "item_id": n, "rank": n + 1}) for n in (0, 1)
    )
    items = pd.DataFrame({"item_id": range(3), "category": list("ABA")})
    built = Built({}, "second_readings", interactions=history, items=items, served_lists=lists)
    assert dict(built.values("select distinct reading, user_count from second_readings")) == {
        "low_ratings": 10_000,
        "top_slots": 50_000,
    }
