"""Candidates that must not pass, audits that saw too little to pass, and what is said of them."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from bias_audit.reports.summary import formats
from bias_audit.reports.summary.summary import Summary
from support import refreshes, runs
from support.batches import FOR_EVER
from support.simulation import MEN, World, two_tastes
from support.words import unmarked

pytestmark = pytest.mark.integration

EVERYONE = np.arange(4000)


@pytest.fixture(scope="module")
def world():
    return two_tastes(np.random.default_rng(0), 2000)


def arms(world, live, candidate):
    """Each arm is the keywords of its lists, or the lists."""
    return [
        world.lists(**arm, algorithm=name) if isinstance(arm, dict) else arm
        for name, arm in {"live": live, "candidate": candidate}.items()
    ]


def gated(world, releases, **options):
    scenarios = {name: arms(world, *pair) for name, pair in releases.items()}
    return world.batch(scenarios, **{"groups": ["team"], "compare_to": "live"} | options)


def boosted(first, second=None, column=3):
    return {"boosts": {(0, column): first, (1, column): first if second is None else second}}


def verdicts(result, category="3", column="verdict"):
    rows = result.algorithm_comparisons.query(f"category == '{category}'")
    return dict(zip(rows.user_group, rows[column], strict=True))


def shortened(world, algorithm, *lengths):
    lists = world.lists(algorithm=algorithm)
    limits = np.array(lengths)[world.groups[lists["user_id"].to_numpy()]]
    return lists.filter(lists["rank"].to_numpy() <= limits)


OVERCORRECTIONS = {
    (1.3, -1): "worse",
    (0.35, -0.35): "worse",
    (1.3, -0.2): "better",
    (-1, 0.3): "better",
    (0.35, 0): "better",
}


@pytest.fixture(scope="module")
def releases(world):
    pairs = {
        "turned round": (boosted(0.3), boosted(0.3, -0.3)),
        **{sizes: map(boosted, sizes) for sizes in OVERCORRECTIONS},
        "no slots": ({}, {"users": EVERYONE[:2000]}),
        "short lists": ({}, shortened(world, "candidate", 10, 2)),
        "the same": ({}, {}),
        "worse": ({}, boosted(0.25)),
        "as bad": (boosted(0.25), boosted(0.25)),
    }
    return gated(world, pairs)


def test_a_candidate_that_turns_one_groups_disparity_round_is_worse_for_them(releases):
    result = releases["turned round"]
    assert verdicts(result) == {"all": "better", "0": "same", "1": "worse"}
    assert verdicts(result, column="has_changed") == {"all": True, "0": False, "1": True}
    assert not result.passed


@pytest.mark.parametrize(("sizes", "verdict"), OVERCORRECTIONS.items())
def test_an_overcorrection_is_worse_unless_it_halves_the_logarithm(releases, sizes, verdict):
    accepted = [{"check": name, **FOR_EVER} for name in ("taste_slope", "moved_share")]
    result = releases.under(sizes, accepted=accepted)
    assert verdicts(result)["all"] == verdict
    assert sizes[1] != 0 or result.passed
    assert verdict != "worse" or not result.passed


def test_a_majority_can_lose_its_slots_and_so_can_everyone_but_nobody_by_a_repair():
    world = World(np.random.default_rng(5), [3400, 600])
    losers = {
        ((10, 10), (6, 10)): {"0": pytest.approx(0.4), "all": pytest.approx(0.34)},
        ((10, 2), (10, 10)): {},
        ((10, 0), (10, 10)): {},
        ((10, 10), (3, 3)): dict.fromkeys(("all", "0", "1"), pytest.approx(0.7)),
    }
    batch = gated(
        world,
        {
            own: (shortened(world, "live", *own[0]), shortened(world, "candidate", *own[1]))
            for own in losers
        },
    )
    for lengths, expected in losers.items():
        rows = batch[lengths].checks.query("check_name == 'unserved_group'")
        assert dict(zip(rows.user_group, rows.distance, strict=True)) == expected


def test_a_group_that_loses_its_slots_fails_the_gate_and_is_named(releases):
    assert list(releases["no slots"].gate.reason) == ["breach"]
    assert "candidate gives no slots to users with team 1, whom live serves." in unmarked(
        releases["no slots"]
    )
    result = releases["short lists"]
    [check] = result.checks.query(
        "check_name == 'unserved_group' and user_group != 'all'"
    ).itertuples()
    assert (check.user_group, check.distance) == ("1", pytest.approx(0.8))
    assert (result.passed, result.caveats.empty) == (False, True)
    assert (
        "team 1 lost their share of slots: for each slot of everyone else, they get 80% fewer"
        in unmarked(result)
    )
    assert releases["the same"].checks.empty

    entry = {
        "check": "unserved_group",
        "algorithm": "candidate",
        "user_group": "1",
        "excess": 1,
        **FOR_EVER,
    }
    result = releases.under("no slots", accepted=[entry])
    assert (result.gate.breach_count[0], len(result.input_problems)) == (0, 0)
    assert releases.under("short lists", accepted=[entry, entry | {"user_group": "all"}]).passed


def test_a_small_test_is_not_enough_evidence_and_the_advised_size_is():
    world = two_tastes(np.random.default_rng(1), 4000)
    order = world.generator.permutation(8000)

    def tested(size, *boosts):
        pairs = {
            b: ({"users": order[:size]}, {**boosted(b), "users": order[-size:]}) for b in boosts
        }
        return gated(world, pairs, groups=[])

    small = tested(100, 0.25)[0.25]
    assert set(small.algorithm_comparisons.verdict) == {"inconclusive"}
    assert list(small.gate.reason) == ["not_enough_evidence"]
    [size] = re.findall(r"About ([\d,]+) users with a list in each arm would do", unmarked(small))
    large = tested(int(size.replace(",", "")), 0.25, 0)
    assert list(large[0.25].gate.reason) == ["breach"]
    assert large[0].passed


@pytest.fixture(scope="module")
def small_groups(world):
    lists = world.lists(odds=np.where(EVERYONE[:, None] < 28, np.eye(4)[3], world.odds))
    users = pd.DataFrame({"user_id": EVERYONE, "team": world.groups, "zip": EVERYONE // 3})
    users["plan"] = np.where(EVERYONE < 28, "owner", "free")
    scenarios = {
        names: {"served_lists": lists, "groups": names.split()}
        for names in ("team zip", "plan", "team")
    }
    return world.batch(scenarios, users=users)


def test_an_attribute_whose_groups_are_all_too_small_is_not_enough_evidence(small_groups):
    result = small_groups["team zip"]
    assert list(result.gate.reason) == ["not_enough_evidence"]
    assert result.checks[["check_name", "group_attribute"]].values.tolist() == [["evidence", "zip"]]
    text = unmarked(result)
    assert "too few users to judge served by zip: groups with 100% of the users" in text

    [argument] = re.findall("without them, pass `(.*?)`", text)
    [entry] = eval(f"dict({argument})")["policy"]["accepted"]
    assert (entry["group_attribute"], entry["excess"]) == ("zip", 1)
    result = small_groups.under("team zip", accepted=[entry])
    assert result.passed
    assert "too few users to judge served by zip" in unmarked(result)


def test_a_pass_says_who_went_unjudged_but_a_shared_page_names_no_small_group(
    small_groups, tmp_path
):
    result = small_groups["plan"]
    assert result.passed
    assert "unjudged, for want of users with a list: plan owner." in unmarked(result)
    formats.write_summaries(Summary.of(result._audit()), tmp_path)
    result.save_report(tmp_path / "report.html")
    for name in ("summary.md", "findings.json", "report.html"):
        text = (tmp_path / name).read_text()
        assert ("1 group of under 30 users" in text, "owner" in text) == (True, False)

    assert "judged" not in unmarked(small_groups["team"])


def test_arms_of_unlike_users_get_a_caveat_and_no_verdict():
    generator = np.random.default_rng(2)
    lengths = np.repeat([80, 5], 2000)
    world = World(
        generator, [4000], MEN, tastes=generator.dirichlet(MEN * 6, 4000), lengths=lengths
    )
    # One system, which falls back on a popular category where it knows little.
    trust = (lengths / (lengths + 5))[:, None]
    odds = trust * world.odds + (1 - trust) * np.eye(4)[0]
    traits = {
        "the length of their histories": -lengths,
        "their share of a category": -world.odds[:, 0],
    }
    orders = {
        trait: np.argsort(key + generator.normal(0, key.std(), 4000))
        for trait, key in traits.items()
    }
    orders["twin"] = generator.permutation(4000)
    batch = gated(
        world,
        {
            name: [{"odds": odds, "users": users} for users in order.reshape(2, -1)]
            for name, order in orders.items()
        },
    )
    assert (batch["twin"].passed, batch["twin"].caveats.empty) == (True, True)
    for trait in traits:
        result = batch[trait]
        assert set(result.algorithm_comparisons.verdict) == {"inconclusive"}
        assert not result.algorithm_comparisons.has_changed.any()
        assert not result.group_evidence.is_judged.any()
        assert list(result.gate.reason) == ["all_clear_withheld"]
        assert f"Its users differ from those of the baseline in {trait}" in unmarked(result)
    for trait in traits:
        accepted = batch.under(trait, accepted=[{"check": "arms_unlike", **FOR_EVER}])
        assert "worse" in set(accepted.algorithm_comparisons.verdict)


def test_a_pass_says_why_its_worse_cells_and_findings_do_not_fail_it(world, releases):
    def text(result):
        assert result.passed
        assert len(result.algorithm_comparisons.query("verdict == 'worse'")) == 3
        return unmarked(result)

    assert "only what is worse than the baseline fails" in unmarked(releases["as bad"])
    accepted = [{"algorithm": "candidate", "category": "3", **FOR_EVER}]
    assert "No worse comparison fails: 3 are accepted." in text(
        releases.under("worse", accepted=accepted)
    )

    worse = {"worse": ({}, boosted(0.25))}
    slight = gated(world, worse, policy={"min_share_change": 0.1, "require_evidence": False})
    assert "No worse comparison fails: 3 move under 10% of the slots (min_share_change)." in text(
        slight["worse"]
    )
    lenient = gated(world, worse, policy={"fail_on": "any", "accepted": accepted})
    assert "Being worse than the baseline does not fail it." in text(lenient["worse"])
    ruleless = lenient.under("worse", fail_on="none", accepted=[])
    assert (
        'no rule is set. For a gate, pass `policy={"fail_on": "regression"}` to audit().'
        in text(ruleless)
    )


def test_the_advised_entries_hold_for_this_candidate_and_not_for_a_much_worse_one(releases):
    [argument] = re.findall("meant, pass `(.*?)`", unmarked(releases["worse"]))
    accepted = eval(f"dict({argument})")["policy"]["accepted"]
    assert [entry["excess"] for entry in accepted] == pytest.approx([0.25], abs=0.06)
    assert releases.under("worse", accepted=accepted).passed
    assert releases.under((1.3, -1), accepted=accepted).algorithm_comparisons.is_breach.any()


def test_check_honours_a_projects_acceptances(world, tmp_path):
    flags = []
    for name, rows in world.inputs(world.lists(**boosted(0.25))).items():
        rows.to_pandas().to_parquet(tmp_path / f"{name}.parquet")
        flags += [f"--{name.replace('_', '-')}", tmp_path / f"{name}.parquet"]
    file = tmp_path / "accepted.yml"

    def checked(*entries, expect):
        file.write_text(yaml.safe_dump([FOR_EVER | entry for entry in entries]))
        return refreshes.command("check", *flags, "--accepted", file, expect=expect)

    assert "Accepted: Too" in checked({"experiment": "nightly", "category": "3"}, expect=0)
    assert "Failed" in checked({"category": "3", "expires": "2020-01-01"}, expect=1)
    assert "Failed" in checked(
        {"experiment": "main", "category": "2"}, {"experiment": "b"}, expect=1
    )
    assert "experiments a, b" in checked({"experiment": "a"}, {"experiment": "b"}, expect=2)
    assert "Did you mean" in checked({"categry": "3"}, expect=2)
    missing = refreshes.command("check", *flags, "--accepted", tmp_path / "none.yml", expect=2)
    assert "which is not a file" in missing


def test_an_excess_at_the_edge_of_the_tolerance_needs_only_a_narrow_interval():
    """Users chose five of each. Half are shown six of A, and so A and B are at +10% and -10%."""
    nights = runs.Runs()
    lists = runs.shown(lambda user: runs.tilted(5 + user % 2)(user))
    nights.run(lists, policy={"require_evidence": True, "tolerance": 0.101})
    assert nights.values("is_judged, needed_user_count", "group_evidence") == [(True, None)]
    assert nights.failure is None
