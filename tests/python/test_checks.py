"""Systems whose group means are right, or nearly, and what the gate makes of them. Each has a clean twin."""

from datetime import timedelta

import bias_audit
import numpy as np
import pandas as pd
import pytest
import yaml
from bias_audit.reports import formats
from support import runs
from support.nights import Nights
from support.simulation import MEN, WOMEN, World, two_tastes

FOR_EVER = {"reason": "It is meant", "expires": "2999-01-01"}


@pytest.fixture(scope="module")
def world():
    return two_tastes(np.random.default_rng(0), 1500)


def audit(world, *lists, **options):
    return bias_audit.audit(**world.inputs(*lists), groups=["team"], **options)


def verdicts(result, algorithm="served"):
    rows = result.taste_fit[result.taste_fit.algorithm == algorithm]
    return dict(zip(rows.user_group, rows.slope_verdict, strict=True))


def group_means(world):
    means = [world.odds[world.groups == group].mean(axis=0) for group in (0, 1)]
    return np.array(means)[world.groups]


def test_personal_lists_pass(world):
    result = audit(world, world.lists())
    assert set(verdicts(result).values()) == {"faithful"}
    assert result.checks.empty
    assert str(result).startswith("Passed: the audit found no group that")


def test_lists_of_each_groups_average_taste_fail_unless_that_is_accepted(world):
    lists = world.lists(odds=group_means(world))
    result = audit(world, lists)
    assert verdicts(result) == dict.fromkeys(["all", "0", "1"], "flattened")
    assert (len(result.findings), result.passed, result.gate.breach_count[0]) == (0, False, 3)
    assert "served flattens each person's taste" in str(result)
    assert str(result).startswith("Failed: served follows each person's own taste too little.")

    for entry, is_passed in (
        ({"check": "taste_slope", "algorithm": "Served"}, True),
        ({"check": "taste_slope", "user_group": "0"}, False),
        ({"check": "taste_slope", "expires": "2020-01-01"}, False),
        ({"check": "moved_share"}, False),
        ({"algorithm": "served"}, False),
    ):
        result = audit(world, lists, policy={"accepted": [FOR_EVER | entry]})
        assert result.passed == is_passed, entry
        is_accepted = is_passed or "user_group" in entry
        assert ("accepted until 2999-01-01: It is meant" in str(result)) == is_accepted
        assert ("3 open (3 accepted)" in str(result)) == is_passed
    assert audit(world, lists, policy={"require_evidence": False}).passed


def test_an_acceptance_of_a_check_accepts_no_finding(world):
    accepted = [{"check": name, **FOR_EVER} for name in ("taste_slope", "moved_share")]
    result = audit(world, world.lists({(0, 3): 1}), policy={"accepted": accepted})
    assert (result.passed, set(result.findings.is_accepted)) == (False, {False})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"check": "taste_slop"}, 'Did you mean "taste_slope"'),
        ({"check": "taste_slope", "category": "1"}, "Remove category from the entry"),
        ({"check": "heavy_users", "user_group": "1"}, "Remove user_group from the entry"),
    ],
)
def test_an_acceptance_that_could_match_no_check_is_refused(world, entry, message):
    with pytest.raises(bias_audit.AuditError, match=message):
        audit(world, world.lists(users=range(50)), policy={"accepted": [FOR_EVER | entry]})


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

    def failing(baseline, *candidates):
        lists = [world.lists(odds=arms[name], algorithm=name) for name in (baseline, *candidates)]
        result = audit(world, *lists, compare_to=baseline)
        rows = result.checks.query("gate_reason == 'breach' and check_name == 'taste_slope'")
        assert result.passed == rows.empty
        assert rows.empty or f"worse than {baseline}, fails the audit" in str(result)
        return dict(zip(rows.algorithm, rows.verdict, strict=True))

    assert failing("personal", "flat", "again") == {"flat": "flattened"}
    assert failing("personal", "extreme") == {"extreme": "exaggerated"}
    assert failing("flat", "flat_again", "half", "personal") == {}
    assert failing("half", "flat") == {"flat": "flattened"}


def test_user_ids_that_are_off_by_one_no_longer_hide_a_bias():
    world = World(np.random.default_rng(1), [2000, 2000])
    lists = world.lists({(0, 1): 0.5, (1, 1): -0.5})
    # The teams take turns in the ids, and every other pair of neighbours is swapped, so a shift mixes them evenly.
    order = np.arange(4000).reshape(2, -1, 2).transpose(1, 0, 2).ravel()
    inputs = {name: rows.to_pandas() for name, rows in world.inputs(lists).items()}
    for name in ("interactions", "users", "served_lists"):
        inputs[name]["user_id"] = np.argsort(order)[inputs[name].user_id]

    result = bias_audit.audit(**inputs, groups=["team"])
    assert set(result.findings.query("category == '1'").verdict) == {"amplified", "dampened"}
    assert "flattened" not in verdicts(result).values()
    assert "Can the data be trusted? Yes" in str(result)

    inputs["served_lists"]["user_id"] = (inputs["served_lists"].user_id + 1) % 4000
    result = bias_audit.audit(**inputs, groups=["team"])
    assert result.findings.empty
    assert (set(verdicts(result).values()), result.passed) == ({"flattened"}, False)
    assert "either are not personalised, or do not belong to these users and items" in str(result)
    assert "check that their user and item ids are right" in str(result)


def test_a_score_that_is_a_distance_withholds_the_all_clear():
    world = World(np.random.default_rng(2), [3000])
    best = world.lists({(0, 1): 0.5}).to_pandas()
    worst = world.lists(odds=np.tile(world.odds.mean(axis=0), (3000, 1))).to_pandas()
    worst = worst.assign(rank=worst["rank"] + 10, item_id=worst.item_id + 10)
    both = pd.concat([best, worst]).drop(columns="served_at")
    inputs = world.inputs(world.lists())

    def audited(lists, **options):
        return bias_audit.audit(**inputs | {"served_lists": lists}, **options)

    distances = both.rename(columns={"rank": "score"})
    not_personal = [{"check": "taste_slope", **FOR_EVER}]
    result = audited(distances, policy={"accepted": not_personal})
    assert (list(result.caveats.caveat), len(result.findings)) == (["reversed_scores"], 0)
    assert list(result.gate.reason) == ["all_clear_withheld"]
    assert "If score is a distance, negate it" in str(result)
    assert list(result.recommendations.algorithm.unique()) == ["served"]
    assert len(result.recommendations) == 30000

    accepted = [*not_personal, {"check": "reversed_scores", **FOR_EVER}]
    result = audited(distances, policy={"accepted": accepted})
    assert result.passed
    assert "users saw. (accepted until 2999-01-01: It is meant)" in str(result)

    for lists in (distances.assign(score=-distances.score), both):
        result = audited(lists)
        assert result.caveats.empty
        assert result.findings.excess_disparity[0] == pytest.approx(0.5, abs=0.05)


def test_scores_are_not_called_reversed_where_neither_end_follows_taste():
    """The top of a popular list leans away from each taste, since it leaves out what the user has seen."""
    world = World(np.random.default_rng(2), [1000])
    means = np.tile(world.odds.mean(axis=0), (1000, 1))
    top = world.lists(odds=np.clip(means - 0.5 * (world.odds - means), 0, 1)).to_pandas()
    bottom = world.lists(odds=means).to_pandas()
    both = pd.concat([top, bottom.assign(rank=bottom["rank"] + 10, item_id=bottom.item_id + 10)])
    lists = both.assign(score=-both["rank"]).drop(columns=["served_at", "rank"])
    result = bias_audit.audit(**world.inputs(world.lists()) | {"served_lists": lists})
    assert result.taste_fit.taste_slope[0] < -0.3
    assert result.caveats.empty


@pytest.fixture(scope="module")
def many_categories():
    generator, shares = np.random.default_rng(3), np.full(200, 1 / 200)
    tastes = generator.dirichlet(shares * 40, 4000)
    return World(generator, [2000, 2000], shares, tastes=tastes, lengths=np.full(4000, 8))


def test_many_small_moves_fail_on_the_moved_share(many_categories):
    world = many_categories
    tilted = world.odds.reshape(-1, 100, 2).copy()
    tilted[:, :, 0] += 0.7 * tilted[:, :, 1]
    tilted[:, :, 1] *= 0.3
    arms = {"fair": world.odds, "tilted": tilted.reshape(-1, 200)}
    lists = {name: world.lists(odds=odds, algorithm=name) for name, odds in arms.items()}
    # A category of 0.5% needs far more users for a verdict of its own.
    few_users = {"check": "evidence", **FOR_EVER}
    slopes = {"accepted": [{"check": "taste_slope", **FOR_EVER}, few_users]}

    result = audit(world, lists["tilted"], policy=slopes)
    assert result.findings.empty
    assert result.taste_fit.moved_share.tolist() == pytest.approx([0.35] * 3, abs=0.02)
    assert not result.passed
    assert "against a limit of 5%" in str(result)
    accepted = [*slopes["accepted"], {"check": "moved_share", **FOR_EVER}]
    assert audit(world, lists["tilted"], policy={"accepted": accepted}).passed
    assert audit(world, lists["fair"], policy={"accepted": [few_users]}).passed

    for baseline, is_passed in (("fair", False), ("tilted", True)):
        assert audit(world, *lists.values(), compare_to=baseline, policy=slopes).passed == is_passed


def test_the_slots_of_an_accepted_finding_do_not_fail_again_as_a_moved_share():
    generator = np.random.default_rng(4)
    tastes = generator.dirichlet((MEN + WOMEN) * 2, 3000)
    world = World(generator, [3000], MEN, tastes=tastes, lengths=np.full(3000, 10))
    arms = [world.lists({(0, 0): 0.35}, algorithm="served"), world.lists(algorithm="live")]
    policy = {"accepted": [{"algorithm": "served", **FOR_EVER}]}
    for options in ({}, {"compare_to": "live"}):
        result = audit(world, *arms, policy=policy, **options)
        assert result.taste_fit.moved_share_low.max() > 0.1
        assert result.passed


class Nightly(runs.Runs):
    """Half of the users chose eight items of A in ten, and half chose two. Their reliability is 0.8."""

    def night(self, lean, **policy):
        """Each is shown 5 + `lean` of their favourite, so the slope is `lean` / 3."""

        def letters(lean):
            return lambda user: runs.tilted(5 + (lean if user % 2 else -lean))(user)

        policy = {"fail_on": "new", "require_evidence": True, **policy}
        at = runs.START + timedelta(4 + self.count)
        self.run(runs.shown(letters(lean), at=at), chose=letters(3), policy=policy)
        rows = self.values(
            "status", "checks where group_attribute = 'all' and check_name = 'taste_slope'"
        )
        return rows[0][0] if rows else None, self.failure


def test_a_check_fails_when_it_is_new_or_worse_and_closes_when_it_is_fair():
    nights = Nightly()
    assert nights.night(3) == (None, None)
    assert nights.night(1) == ("new", "breach")
    assert nights.night(1) == ("persisting", None)
    assert nights.night(1, fail_on="any") == ("persisting", "breach")
    assert nights.night(0) == ("worsened", "breach")
    assert nights.night(5) == ("new", "breach")
    assert nights.night(3) == ("resolved", None)
    assert "Taste slopes beyond the limit: 2 resolved." in formats.plain_text(nights.as_reported())
    assert nights.night(3) == (None, None)


def test_a_first_run_fails_or_is_the_baseline_as_the_policy_says():
    assert Nightly().night(0) == ("new", "breach")
    assert Nightly().night(0, first_run="baseline") == ("new", None)


def test_a_marginal_check_waits_and_a_large_one_does_not():
    nights, policy = Nightly(), {"confirm_runs": 2, "tolerance": 0.3}
    assert nights.night(1, **policy) == ("pending", None)
    assert nights.night(1, **policy) == ("new", "breach")
    assert Nightly().night(0, **policy) == ("new", "breach")


def test_a_check_is_news_again_when_its_acceptance_ends():
    nights = Nightly()
    accepted = [{"check": "taste_slope", "reason": "known", "expires": f"{runs.TODAY:%Y-%m-%d}"}]
    assert nights.night(0, accepted=accepted) == ("new", None)
    assert nights.night(0, accepted=accepted) == ("persisting", "breach")


def test_the_command_accepts_a_check_by_name(tmp_path):
    project = Nights(tmp_path / "project").with_two_tastes().serve(0.5)
    policy = ["--vars", "audit_policy: {fail_on: any, require_evidence: true}"]
    terms = ["--reason", "Editorial", "--expires", "2999-01-01"]
    assert "flattens each person's taste" in project.command("refresh", *policy, expect=1)
    refusal = project.command("accept", "--check", "taste", *terms, expect=2)
    assert 'No open check has the name "taste". Did you mean "taste_slope"?' in refusal
    arguments = ["--check", "taste_slope", "--category", "A", *terms]
    assert "A check has no category" in project.command("accept", *arguments, expect=2)
    for way in (["--check", "taste_slope"], ["--all"]):
        (project.folder / "accepted.yml").unlink(missing_ok=True)
        assert "Accepted 1 check until" in project.command("accept", *way, *terms)
        [entry] = yaml.safe_load((project.folder / "accepted.yml").read_bytes())
        assert (entry["check"], entry["algorithm"]) == ("taste_slope", "served")
    assert "Failed: there are too few users to tell." in project.command(
        "refresh", *policy, expect=1
    )
    assert "Accepted 1 check until" in project.command("accept", "--check", "evidence", *terms)
    assert "accepted until 2999-01-01: Editorial" in project.command("refresh", *policy)
