"""Systems whose group means are right, or nearly, and what the gate makes of them. Each has a clean twin."""

import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit.reports.summary.checks import WORDS
from bias_audit.reports.text import wording
from bias_audit.settings.checks import CHECKS
from support.audits import Built
from support.batches import FOR_EVER, Batch
from support.builds import ROOT
from support.simulation import MEN, WOMEN, World, two_tastes
from support.words import unmarked


def test_every_check_has_its_model_its_sentence_and_its_place_in_the_manual():
    models = {path.stem for path in ROOT.glob("models/checks/check_*.sql")}
    assert models == {f"check_audit__{check.model or name}" for name, check in CHECKS.items()}
    assert {name for name, check in CHECKS.items() if check.is_of_the_system} <= WORDS.keys()
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    entries = dict(re.findall(r"(?ms)^### (\w+)\n(.*?)(?=^#|\Z)", page))
    assert entries.keys() == CHECKS.keys()
    for name, text in entries.items():
        assert re.findall(r"\*\*(\w+)", text) == ["Example", "Why", "What"], name


@pytest.fixture(scope="module")
def world():
    return two_tastes(np.random.default_rng(0), 1500)


def group_means(world):
    means = [world.odds[world.groups == group].mean(axis=0) for group in (0, 1)]
    return np.array(means)[world.groups]


def verdicts(result):
    return dict(zip(result.taste_fit.user_group, result.taste_fit.slope_verdict, strict=True))


@pytest.fixture(scope="module")
def systems(world):
    lists = {
        "personal": world.lists(),
        "flat": world.lists(odds=group_means(world)),
        "pushed": world.lists({(0, 3): 1}),
    }
    return world.batch(lists, groups=["team"])


def test_personal_lists_pass(systems):
    result = systems["personal"]
    assert set(verdicts(result).values()) == {"faithful"}
    assert result.checks.empty
    assert unmarked(result).startswith("Passed: the audit found no group that")


def test_lists_of_each_groups_average_taste_fail_unless_that_is_accepted_at_their_size(systems):
    result = systems["flat"]
    assert verdicts(result) == dict.fromkeys(["all", "0", "1"], "flattened")
    assert (len(result.findings), result.passed, result.gate.breach_count[0]) == (0, False, 3)
    text, size = unmarked(result), result.checks.distance.max()
    assert "served flattens each person's taste" in text
    assert text.startswith("Failed: served follows each person's own taste too little.")

    [argument] = re.findall("meant, pass `(.*?)`", text)
    [entry] = eval(f"dict({argument})")["policy"]["accepted"]
    assert entry["excess"] == pytest.approx(-size, abs=0.005)
    result = systems.under("flat", accepted=[entry | FOR_EVER])
    text = unmarked(result)
    assert result.passed and result.checks.is_accepted.sum() == 3 and "at any size" not in text
    assert f"accepted at {wording.change(entry['excess'])} until 2999-01-01: It is meant" in text
    result = systems.under("flat", accepted=[entry | FOR_EVER | {"excess": -0.3}])
    assert not result.passed and "has outgrown its acceptance" in unmarked(result)


def test_the_opening_says_what_an_entry_with_no_size_let_through(systems):
    accepted = [{"check": name, **FOR_EVER} for name in ("taste_slope", "moved_share")]
    result = systems.under("pushed", accepted=[*accepted, {"algorithm": "served", **FOR_EVER}])
    assert result.passed
    [line] = [line for line in unmarked(result.to_dict())["opening"] if "at any size" in line]
    excess = result.findings.excess_disparity
    assert f"3 for users with team 0 under served ({excess.max():+.0%})" in line
    assert f"under served ({excess.min():+.0%})" in line


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"check": "taste_slop"}, 'Did you mean "taste_slope"'),
        ({"check": "taste_slope", "category": "1"}, "Remove category from the entry"),
        ({"check": "heavy_users", "user_group": "1"}, "Remove user_group from the entry"),
    ],
)
def test_an_acceptance_that_could_match_no_check_is_refused(entry, message):
    with pytest.raises(bias_audit.AuditError, match=message):
        Built({"audit_policy": {"accepted": [FOR_EVER | entry]}}, "stg_audit__accepted")


def test_the_release_gate_stops_only_a_candidate_that_is_further_from_fair(world):
    flat = group_means(world)
    arms = {
        "personal": world.odds,
        "again": world.odds,
        "flat": flat,
        "flat_again": flat,
        "half": (world.odds + flat) / 2,
        "extreme": world.odds**3,
    }
    releases = {
        ("personal", "flat", "again"): {"flat": "flattened"},
        ("personal", "extreme"): {"extreme": "exaggerated"},
        ("flat", "flat_again", "half", "personal"): {},
        ("half", "flat"): {"flat": "flattened"},
    }
    scenarios = {
        names: {
            "served_lists": [world.lists(odds=arms[n], algorithm=n) for n in names],
            "compare_to": names[0],
        }
        for names in releases
    }
    batch = world.batch(scenarios, groups=["team"])
    for names, failing in releases.items():
        rows = batch[names].checks.query("gate_reason == 'breach' and check_name == 'taste_slope'")
        assert dict(zip(rows.algorithm, rows.verdict, strict=True)) == failing
        assert batch[names].passed == rows.empty
    assert "worse than half, fails the audit" in unmarked(batch["half", "flat"])


def test_user_ids_that_are_off_by_one_no_longer_hide_a_bias():
    world = World(np.random.default_rng(1), [2000, 2000])
    lists = world.lists({(0, 1): 0.5, (1, 1): -0.5})
    # The teams take turns in the ids, and every other pair of neighbours is swapped, so a shift mixes them evenly.
    order = np.arange(4000).reshape(2, -1, 2).transpose(1, 0, 2).ravel()
    inputs = {name: rows.to_pandas() for name, rows in world.inputs(lists).items()}
    for name in ("interactions", "users", "served_lists"):
        inputs[name]["user_id"] = np.argsort(order)[inputs[name].user_id]
    lists = inputs.pop("served_lists")
    batch = Batch(
        {"right": lists, "shifted": lists.assign(user_id=(lists.user_id + 1) % 4000)},
        **inputs,
        groups=["team"],
    )

    result = batch["right"]
    assert set(result.findings.query("category == '1'").verdict) == {"amplified", "dampened"}
    assert "flattened" not in verdicts(result).values()
    assert "Can the data be trusted? Yes" in unmarked(result)

    result = batch["shifted"]
    assert result.findings.empty
    assert (set(verdicts(result).values()), result.passed) == ({"flattened"}, False)
    assert "either are not personalised, or do not belong to these users and items" in unmarked(
        result
    )
    assert "check that their user and item ids are right" in unmarked(result)


def test_a_score_that_is_a_distance_withholds_the_all_clear_but_not_where_neither_end_follows_taste():
    world = World(np.random.default_rng(2), [3000])
    means = np.tile(world.odds.mean(axis=0), (3000, 1))

    def above_the_impersonal(top):
        bottom = world.lists(odds=means).to_pandas()
        bottom = bottom.assign(rank=bottom["rank"] + 10, item_id=bottom.item_id + 10)
        return pd.concat([top.to_pandas(), bottom]).drop(columns="served_at")

    ranked = above_the_impersonal(world.lists({(0, 1): 0.5}))
    # In their own order, they would be asked about as they are read.
    distances = (
        ranked.rename(columns={"rank": "score"})
        .eval("score = score / 7")
        .sample(frac=1, random_state=0)
    )
    # The top of a popular list leans away from each taste, since it leaves out what the user has seen.
    popular = above_the_impersonal(
        world.lists(odds=np.clip(means - 0.5 * (world.odds - means), 0, 1))
    )
    batch = world.batch(
        {
            "distances": distances,
            "negated": distances.assign(score=-distances.score),
            "ranked": ranked,
            "popular": popular.assign(score=-popular.pop("rank")),
        },
        policy={"accepted": (not_personal := [{"check": "taste_slope", **FOR_EVER}])},
    )
    result = batch["distances"]
    assert (list(result.caveats.caveat), len(result.findings)) == (["reversed_scores"], 0)
    assert list(result.gate.reason) == ["all_clear_withheld"]
    assert "If score is a distance, negate it" in unmarked(result)
    assert list(result.recommendations.algorithm.unique()) == ["served"]
    assert len(result.recommendations) == 30000
    for twin in ("negated", "ranked"):
        assert batch[twin].caveats.empty
        assert batch[twin].findings.excess_disparity[0] == pytest.approx(0.5, abs=0.05)
    assert batch["popular"].taste_fit.taste_slope[0] < -0.3
    assert not batch["popular"].caveats.can_hide.any()

    result = batch.under(
        "distances", accepted=[*not_personal, {"check": "reversed_scores", **FOR_EVER}]
    )
    assert result.passed
    assert "users saw. (accepted until 2999-01-01: It is meant)" in unmarked(result)


@pytest.mark.integration
def test_many_small_moves_fail_on_the_moved_share():
    generator, shares = np.random.default_rng(3), np.full(200, 1 / 200)
    tastes = generator.dirichlet(shares * 40, 4000)
    world = World(generator, [2000, 2000], shares, tastes=tastes, lengths=np.full(4000, 8))
    tilted = world.odds.reshape(-1, 100, 2).copy()
    tilted[:, :, 0] += 0.7 * tilted[:, :, 1]
    tilted[:, :, 1] *= 0.3
    arms = {"fair": world.odds, "tilted": tilted.reshape(-1, 200)}
    lists = {name: world.lists(odds=odds, algorithm=name) for name, odds in arms.items()}
    # A category of 0.5% needs far more users for a verdict of its own.
    others = [{"check": name, **FOR_EVER} for name in ("taste_slope", "evidence")]

    batch = world.batch(lists, groups=["team"], policy={"accepted": others})
    result = batch["tilted"]
    assert result.findings.empty
    assert result.taste_fit.moved_share.tolist() == pytest.approx([0.35] * 3, abs=0.02)
    assert not result.passed
    assert "against a limit of 5%" in unmarked(result)
    assert batch["fair"].passed and set(batch["fair"].checks.check_name) <= {"evidence"}
    assert batch.under("tilted", accepted=[*others, {"check": "moved_share", **FOR_EVER}]).passed

    releases = {name: {"served_lists": list(lists.values()), "compare_to": name} for name in lists}
    batch = world.batch(releases, groups=["team"], policy={"accepted": others})
    assert (batch["fair"].passed, batch["tilted"].passed) == (False, True)


@pytest.mark.parametrize("options", [{}, {"compare_to": "live"}])
@pytest.mark.integration
def test_the_slots_of_an_accepted_finding_do_not_fail_again_as_a_moved_share(options):
    generator = np.random.default_rng(4)
    tastes = generator.dirichlet((MEN + WOMEN) * 2, 3000)
    world = World(generator, [3000], MEN, tastes=tastes, lengths=np.full(3000, 10))
    arms = [world.lists({(0, 0): 0.35}, algorithm="served"), world.lists(algorithm="live")]
    policy = {"accepted": [{"algorithm": "served", **FOR_EVER}]}
    result = bias_audit.audit(**world.inputs(*arms), policy=policy, **options)
    assert result.taste_fit.moved_share_low.max() > 0.1
    assert result.passed
