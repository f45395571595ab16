"""Candidates that must not pass, audits that saw too little to pass, and what is said of them."""

import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
import yaml
from bias_audit.reports import formats
from support import refreshes, runs
from support.simulation import MEN, World, two_tastes

FOR_EVER = {"reason": "It is meant", "expires": "2999-01-01"}
EVERYONE = np.arange(4000)


@pytest.fixture(scope="module")
def world():
    return two_tastes(np.random.default_rng(0), 2000)


def gated(world, live, candidate, **options):
    """Each arm is the keywords of its lists, or the lists."""
    arms = [
        world.lists(**arm, algorithm=name) if isinstance(arm, dict) else arm
        for name, arm in {"live": live, "candidate": candidate}.items()
    ]
    return bias_audit.audit(**world.inputs(*arms), groups=["team"], compare_to="live", **options)


def boosted(first, second=None, column=3):
    return {"boosts": {(0, column): first, (1, column): first if second is None else second}}


def verdicts(result, category="3", column="verdict"):
    rows = result.algorithm_comparisons.query(f"category == '{category}'")
    return dict(zip(rows.user_group, rows[column], strict=True))


def test_a_candidate_that_turns_one_groups_disparity_round_is_worse_for_them(world):
    result = gated(world, boosted(0.3), boosted(0.3, -0.3))
    assert verdicts(result) == {"all": "better", "0": "same", "1": "worse"}
    assert verdicts(result, column="has_changed") == {"all": True, "0": False, "1": True}
    assert not result.passed


@pytest.mark.parametrize(
    ("live", "candidate", "verdict"),
    [
        (1.3, -1, "worse"),
        (0.35, -0.35, "worse"),
        (1.3, -0.2, "better"),
        (-1, 0.3, "better"),
        (0.35, 0, "better"),
    ],
)
def test_an_overcorrection_is_worse_unless_it_halves_the_logarithm(world, live, candidate, verdict):
    accepted = [{"check": name, **FOR_EVER} for name in ("taste_slope", "moved_share")]
    result = gated(world, boosted(live), boosted(candidate), policy={"accepted": accepted})
    assert verdicts(result)["all"] == verdict
    assert candidate != 0 or result.passed
    assert verdict != "worse" or not result.passed


def shortened(world, algorithm, *lengths):
    lists = world.lists(algorithm=algorithm)
    limits = np.array(lengths)[world.groups[lists["user_id"].to_numpy()]]
    return lists.filter(lists["rank"].to_numpy() <= limits)


def test_a_majority_can_lose_its_slots_but_not_by_a_repair_or_with_everyone():
    world = World(np.random.default_rng(5), [3400, 600])

    def losers(live, candidate):
        arms = shortened(world, "live", *live), shortened(world, "candidate", *candidate)
        rows = gated(world, *arms).checks.query("check_name == 'unserved_group'")
        return dict(zip(rows.user_group, rows.distance, strict=True))

    assert losers((10, 10), (6, 10)) == {"0": pytest.approx(0.4)}
    assert losers((10, 2), (10, 10)) == losers((10, 0), (10, 10)) == losers((10, 10), (3, 3)) == {}


def test_a_group_that_loses_its_slots_fails_the_gate_and_is_named(world):
    result = gated(world, {}, {"users": EVERYONE[:2000]})
    assert list(result.gate.reason) == ["breach"]
    assert "candidate gives no slots to users with team 1, whom live serves." in str(result)
    entry = {"check": "unserved_group", "algorithm": "candidate", "user_group": "1", **FOR_EVER}
    result = gated(world, {}, {"users": EVERYONE[:2000]}, policy={"accepted": [entry]})
    assert (result.gate.breach_count[0], len(result.input_problems)) == (0, 0)

    short = shortened(world, "candidate", 10, 2)
    result = gated(world, {}, short)
    [check] = result.checks.query("check_name == 'unserved_group'").itertuples()
    assert (check.user_group, check.distance) == ("1", pytest.approx(0.8))
    assert (result.passed, result.caveats.empty) == (False, True)
    assert (
        "team 1 lost their share of slots: for each slot of everyone else, they get 80% fewer"
        in str(result)
    )
    for policy in ({"accepted": [entry]}, {"require_evidence": False}):
        assert gated(world, {}, short, policy=policy).passed

    assert gated(world, {}, {}).checks.empty


def test_a_small_test_is_not_enough_evidence_and_the_advised_size_is():
    world = two_tastes(np.random.default_rng(1), 4000)
    order = world.generator.permutation(8000)

    def tested(size, boost):
        arms = [
            world.lists(users=order[:size], algorithm="live"),
            world.lists(**boosted(boost), users=order[-size:], algorithm="candidate"),
        ]
        return bias_audit.audit(**world.inputs(*arms), compare_to="live")

    small = tested(100, 0.25)
    assert set(small.algorithm_comparisons.verdict) == {"inconclusive"}
    assert list(small.gate.reason) == ["not_enough_evidence"]
    [size] = re.findall(r"About ([\d,]+) users with a list in each arm would do", str(small))
    size = int(size.replace(",", ""))
    assert list(tested(size, 0.25).gate.reason) == ["breach"]
    assert tested(size, 0).passed


def test_an_attribute_whose_groups_are_all_too_small_is_not_enough_evidence(world):
    inputs = world.inputs(world.lists())
    users = inputs["users"].to_pandas().assign(zip=EVERYONE // 3)
    result = bias_audit.audit(**inputs | {"users": users}, groups=["team", "zip"])
    assert list(result.gate.reason) == ["not_enough_evidence"]
    assert result.checks[["check_name", "group_attribute"]].values.tolist() == [["evidence", "zip"]]
    assert "too few users to judge served by zip: groups with 100% of the users" in str(result)

    entry = {"check": "evidence", "group_attribute": "zip", **FOR_EVER}
    for policy in ({"accepted": [entry]}, {"require_evidence": False}):
        result = bias_audit.audit(**inputs | {"users": users}, groups=["zip"], policy=policy)
        assert result.passed
        assert "too few users to judge served by zip" in str(result)


def test_a_pass_says_who_went_unjudged_but_a_shared_page_names_no_small_group(world, tmp_path):
    inputs = world.inputs(
        world.lists(odds=np.where(EVERYONE[:, None] < 28, np.eye(4)[3], world.odds))
    )
    users = inputs["users"].to_pandas().assign(plan=np.where(EVERYONE < 28, "owner", "free"))
    result = bias_audit.audit(**inputs | {"users": users}, groups=["plan"])
    assert result.passed
    assert "unjudged, for want of users with a list: plan owner." in str(result)
    formats.write_summaries(result._audit(), tmp_path)
    result.save_report(tmp_path / "report.html")
    for name in ("summary.md", "findings.json", "report.html"):
        text = (tmp_path / name).read_text()
        assert ("1 group of under 30 users" in text, "owner" in text) == (True, False)

    assert "judged" not in str(bias_audit.audit(**inputs, groups=["team"]))


def test_a_want_of_evidence_is_news_once_under_fail_on_new():
    def night(nights, **policy):
        lists = runs.shown(runs.tilted(5), at=runs.START + pd.Timedelta(days=4 + nights.count))
        policy = {"fail_on": "new", "require_evidence": True, **policy}
        nights.run(lists, genders=str, policy=policy)
        return nights.failure

    nights = runs.Runs()
    assert [night(nights), night(nights)] == ["not_enough_evidence", None]
    assert night(nights, fail_on="any") == "not_enough_evidence"
    assert night(runs.Runs(), first_run="baseline") is None


@pytest.mark.parametrize("trait", ["the length of their histories", "their share of a category"])
def test_arms_of_unlike_users_get_a_caveat_and_no_verdict(trait):
    generator = np.random.default_rng(2)
    lengths = np.repeat([80, 5], 2000)
    world = World(
        generator, [4000], MEN, tastes=generator.dirichlet(MEN * 6, 4000), lengths=lengths
    )
    # One system, which falls back on a popular category where it knows little.
    trust = (lengths / (lengths + 5))[:, None]
    odds = trust * world.odds + (1 - trust) * np.eye(4)[0]
    key = -lengths if "length" in trait else -world.odds[:, 0] * (lengths > 0)
    leaning = np.argsort(key + generator.normal(0, key.std(), 4000))

    def tested(order, **policy):
        arms = ({"odds": odds, "users": users} for users in order.reshape(2, -1))
        return gated(world, *arms, policy=policy)

    result = tested(leaning)
    assert set(result.algorithm_comparisons.verdict) == {"inconclusive"}
    assert not result.algorithm_comparisons.has_changed.any()
    assert list(result.gate.reason) == ["all_clear_withheld"]
    assert f"Its users differ from those of the baseline in {trait}" in str(result)

    accepted = tested(leaning, accepted=[{"check": "arms_unlike", **FOR_EVER}])
    assert "worse" in set(accepted.algorithm_comparisons.verdict)
    twin = tested(generator.permutation(4000))
    assert (twin.passed, twin.caveats.empty) == (True, True)


def test_a_pass_says_why_its_worse_cells_and_findings_do_not_fail_it(world):
    def text(**policy):
        result = gated(world, {}, boosted(0.25), policy=policy)
        assert result.passed
        assert len(result.algorithm_comparisons.query("verdict == 'worse'")) == 3
        return str(result)

    assert "No worse comparison fails: 3 move under 10% of the slots (min_share_change)." in text(
        min_share_change=0.1, require_evidence=False
    )
    accepted = [{"algorithm": "candidate", "category": "3", **FOR_EVER}]
    assert "No worse comparison fails: 3 are accepted." in text(accepted=accepted)
    assert "Being worse than the baseline does not fail it." in text(
        fail_on="any", accepted=accepted
    )
    ruleless = gated(world, {}, boosted(0.25), settings={})
    assert ruleless.passed
    assert "no rule is set. For a gate, set `fail_on: regression` under audit_policy." in str(
        ruleless
    )
    assert "only what is worse than the baseline fails" in str(
        gated(world, boosted(0.25), boosted(0.25))
    )


def test_check_honours_a_projects_acceptances(world, tmp_path):
    flags = []
    for name, rows in world.inputs(world.lists(**boosted(0.25))).items():
        rows.to_pandas().to_parquet(tmp_path / f"{name}.parquet")
        flags += [f"--{name.replace('_', '-')}", tmp_path / f"{name}.parquet"]
    file = tmp_path / "accepted.yml"

    def checked(*entries, expect):
        file.write_text(yaml.safe_dump([FOR_EVER | entry for entry in entries]))
        return refreshes.command("check", *flags, "--accepted", file, expect=expect)

    assert "1 open (1 accepted)" in checked({"experiment": "nightly", "category": "3"}, expect=0)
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
    assert nights.values("is_judged, needed_user_count", "group_evidence") == [(False, None)]
    assert nights.failure is None
