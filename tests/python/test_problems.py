"""One fault is one problem, and the words that tell it are true of the tables. `-m slow` is the full study."""

import dataclasses
import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit.reports.summary import formats
from support.models import Model
from support.planted import Fault, Service, date
from support.runs import Runs
from support.sentences import Doubter, assert_rounds_to
from support.shops import Shop

GROUPS = ["plan", "gender", "surface"]
FOR_PLUS = Fault("jazz", 2, {"plan": "plus"})
ACCEPTED = {"category": "jazz", "reason": "Jazz week", "expires": "2026-12-01", "excess": 0.8}


@pytest.fixture
def service():
    return Service(0, size=2000)


def audited(service, *faults, **options):
    inputs = service.inputs(service.lists(*faults))
    return bias_audit.audit(**inputs, **{"groups": GROUPS, **options})


def slice_of(story):
    labels = zip(story.group_attribute.split("+"), story.user_group.split("+"), strict=True)
    return {name: label for name, label in labels if name != "all"}


def scored(seed):
    """Whether the count is right, and whether the first line names all of the worst fault and no more."""
    service = Service(seed)
    faults = service.faults()
    result, worst = audited(service, *faults), max(faults, key=Fault.size)
    first = result.to_dict()["outcome"]
    [count] = re.findall(r"has (\d+) problem", first) or [0]
    assert int(count) == len(result.stories.query("state == 'open'"))
    named = set(re.findall("“(.*?)”", first)) - {"served"}
    days = re.findall(r"\d{4}-\d\d-\d\d", first)
    return int(count) == len(faults), (named, days) == (
        {worst.genre, *worst.where.values()},
        [str(date(worst.first_day).date())] if worst.first_day else [],
    )


@pytest.mark.parametrize(
    "count",
    [pytest.param(10, marks=pytest.mark.integration), pytest.param(100, marks=pytest.mark.slow)],
)
def test_planted_faults_are_counted_and_the_worst_is_named(count):
    counted, named = map(sum, zip(*map(scored, range(count)), strict=True))
    print(f"Of {count} logs, the count is right in {counted}, and the worst is named in {named}.")
    assert min(counted, named) >= 0.9 * count


@pytest.mark.integration
def test_one_sentence_joins_who_where_and_when_and_its_acceptance_works(service, tmp_path):
    fault = Fault("jazz", 2.5, {"plan": "plus", "surface": "email"}, first_day=9)
    lists = service.lists(algorithm="live"), service.lists(fault, algorithm="cand")
    arguments = {**service.inputs(*lists), "groups": GROUPS, "compare_to": "live"}
    result = bias_audit.audit(**arguments)
    text = str(result)
    assert text.startswith(
        "Not ready to ship: “cand” has 1 problem that is worse than under “live”. It shows too much “jazz” in "
        "lists where surface is “email” and plan is “plus”, since 2026-03-09.\n"
    )
    [story] = result.stories.itertuples()
    assert (slice_of(story), story.first_day) == (fault.where, date(9))
    # Odds of 0.14 / 0.86, times 2.5, are a share of 0.29.
    assert (story.excess_within, story.excess_outside) == pytest.approx((1.03, 0), abs=0.1)
    assert f"\nOver the whole log, f{story.headline[1:]}" in text
    assert "served from 2026-03-01 to 2026-03-14" in text
    assert not re.search(
        r"\nAlso|also fails|treated unlike|\d+ open|email\+plus|2027", text.split("Next:")[0]
    )
    result.save_report(tmp_path / "page.html")
    assert "No algorithm" not in (tmp_path / "page.html").read_text(encoding="utf-8")

    [argument] = re.findall("meant, pass `(.*?)` to audit", text)
    accepted = str(bias_audit.audit(**arguments, **eval(f"dict({argument})")))
    assert re.match(
        r"Passed: the audit found nothing in which “cand” is worse than “live”", accepted
    )
    assert "\nAccepted: Too much “jazz” in lists where" in accepted


def test_what_a_push_displaces_belongs_to_it(service):
    result = audited(service, Fault("jazz", 3), groups=["plan"], user_weight="equal")
    [story] = result.stories.itertuples()
    assert (story.category, story.user_group, story.finding_count) == (
        "jazz",
        "all",
        len(result.findings),
    )
    assert result.findings.category.nunique() == 7
    text = str(result)
    assert text.startswith(
        "Failed: “served” has 1 problem. It shows too much “jazz” to all users.\n"
    )
    assert "Why:" not in text and text.endswith(", where each user counts the same.")
    assert result.metrics()["problem_count"] == 1
    Doubter(result).check(text)


@pytest.mark.integration
def test_categories_that_share_items_are_one_problem_and_another_push_is_a_second(service):
    also = service.items.query("category == 'jazz' and item_id % 5 > 0").assign(category="swing")
    service.items = pd.concat([service.items, also])
    result = audited(
        service, Fault("jazz", 3), Fault("metal", 2.5, {"gender": "F"}), groups=["gender"]
    )
    assert [(row.category, row.user_group) for row in result.stories.itertuples()] == [
        ("jazz", "all"),
        ("metal", "F"),
    ]
    assert set(result.findings.query("category == 'swing'").story_id) == {
        result.stories.story_id[0]
    }
    assert "\nOther problems: Too much “metal” for users with gender “F” (+" in str(result)


@pytest.mark.parametrize(
    ("fault", "start"),
    [
        (
            Fault("jazz", 2.2, {}, 5, 8),
            "Failed: “served” has 1 problem. It showed too much “jazz” to all users, from 2026-03-05 to 2026-03-08.",
        ),
        (
            Fault("jazz", 1.8, {}, 7, 7),
            "Passed: the audit found no group that now gets clearly too much or too little of a category.\n"
            "Resolved: Too much “jazz”, on 2026-03-07",
        ),
    ],
)
@pytest.mark.integration
def test_a_spike_is_told_with_its_own_days_and_never_as_what_is_shown_now(service, fault, start):
    result = audited(service, fault, groups=["plan"])
    [story] = result.stories.itertuples()
    assert (story.first_day, story.last_day) == (date(fault.first_day), date(fault.last_day))
    assert str(result).startswith(start)
    assert result.disparity_changes.query("category == 'jazz'").empty and result.checks.empty


@pytest.mark.integration
@pytest.mark.parametrize(
    "earlier",
    [
        [(2.2, 3, 4)],
        [(1.6, 1, 1)],
        [(2, 3, 3), (0.2, 8, 8)],
        [(1.6, 3, 3), (1.6, 8, 8)],
    ],
)
def test_neither_spikes_nor_dips_hide_a_later_push(service, earlier):
    faults = [Fault("jazz", factor, {}, *days) for factor, *days in earlier]
    result = audited(service, *faults, Fault("jazz", 1.6, {}, 14), groups=[])
    assert not result.passed and "showed" not in str(result)
    assert list(result.disparity_changes.query("category == 'jazz'").first_day) == [date(14)]


@pytest.mark.integration
def test_two_spikes_that_have_ended_are_not_what_is_shown_now(service):
    result = audited(service, Fault("jazz", 3, {}, 3, 4), Fault("jazz", 3, {}, 9, 10), groups=[])
    [story] = result.stories.itertuples()
    assert (story.last_day, story.steady_since) == (date(10), date(11))
    assert str(result).startswith("Failed: “served” has 1 problem. It showed too much “jazz”")


@pytest.mark.integration
def test_no_problem_is_dated_from_the_fair_day_before_a_spike(service):
    faults = (
        Fault("jazz", 3.5, {}, 7, 7),
        Fault("jazz", 2.5, {}, 10, 10),
        Fault("jazz", 1.6, {}, 14),
    )
    result = audited(service, *faults, groups=[])
    assert not result.passed and not (result.stories.first_day < date(7)).any()


@pytest.mark.integration
@pytest.mark.parametrize(("earlier", "passes"), [([23], False), ([2, 9, 16, 23], True)])
def test_only_what_happens_every_week_excuses_the_last_day(service, earlier, passes):
    faults = [Fault("jazz", 1.6, {}, day, day) for day in (*earlier, 30)]
    lists = service.lists(*faults, days=range(1, 31), visits=8)
    assert bias_audit.audit(**service.inputs(lists)).passed == passes


@pytest.mark.integration
@pytest.mark.parametrize("last", [11, 14])
def test_a_push_on_every_weekend_has_neither_begun_nor_ended(service, last):
    faults = Fault("jazz", 3, {}, 3, 4), Fault("jazz", 3, {}, 10, 11)
    lists = service.lists(*faults, days=range(1, last + 1))
    result = bias_audit.audit(**service.inputs(lists))
    assert "It shows too much “jazz” to all users.\n" in str(result)
    assert result.stories.steady_since.isna().all()


@pytest.mark.integration
@pytest.mark.parametrize("earlier", [Fault("jazz", 2.5, {}, 5, 8), Fault("jazz", 2.5, {}, 1, 6)])
def test_a_problem_that_only_shrank_is_not_over(service, earlier):
    result = audited(service, earlier, Fault("jazz", 1.4), groups=[])
    assert "It shows too much “jazz” to all users." in str(result)
    assert result.stories.last_day.isna().all()


@pytest.mark.integration
def test_each_problem_keeps_its_id_and_subject_until_it_is_resolved():
    service, runs = Service(0), Runs()

    def night(*faults, accepted=(ACCEPTED,)):
        policy = {"fail_on": "new", "first_run": "baseline", "accepted": list(accepted)}
        variables = {
            "audit_experiments": {"main": {"groups": ["plan", "gender"]}},
            "audit_policy": policy,
        }
        lists = service.lists(*faults, days=[runs.count + 1], visits=2)
        runs.record(variables, **service.inputs(lists))
        subjects = runs.values("category, user_group, state, story_id", "stories")
        return formats.plain_text(runs.as_reported()), subjects

    night(accepted=())
    text, [jazz] = night(FOR_PLUS, accepted=())
    assert jazz[:3] == ("jazz", "plus", "open") and "It is new since the last run." in text
    assert "served on 2026-03-02" in text and "2026-06" not in text

    # Jazz is accepted, and tonight metal is pushed at everyone.
    text, [same, metal] = night(FOR_PLUS, push := Fault("metal", 2.5))
    assert (same, metal[:3]) == (jazz, ("metal", "all", "open"))
    assert text.startswith(
        "Failed: “served” has 1 problem. It shows too much “metal” to all users."
    )
    assert "Next: Find what changed since the last run." in text and "uses plan" not in text
    [now] = re.findall(
        r"\nAccepted: Too much “jazz” for users with plan “plus” \((.*?)\). "
        r"It is accepted at \+80% until 2026-12-01: Jazz week.",
        text,
    )
    [(excess,)] = runs.values(
        "excess_disparity", "findings where (category, user_group) = ('jazz', 'plus')"
    )
    assert_rounds_to(now, excess)

    # The push goes into its second night, beside a smaller one that is new.
    text, [folk, *same] = night(FOR_PLUS, push, Fault("folk", 0.4, {"gender": "F"}))
    assert (folk[:2], same) == (("folk", "F"), [jazz, metal])
    assert re.match(
        r"Failed: “served” has 2 problems.* The worst is that it shows too much “metal” to all users.",
        text,
    )
    assert "An earlier run found it too." in text.splitlines()[1]
    assert text.splitlines()[2].startswith("Fails this run: For users with gender “F”, “folk” is")

    text, subjects = night(FOR_PLUS)
    assert subjects == [(*folk[:2], "resolved", folk[3]), jazz, (*metal[:2], "resolved", metal[3])]
    assert re.search(
        rf"Resolved: Too much “metal”. It went from \+\d+% to −\d+%. \(problem {metal[3]}\)", text
    )
    assert text.count("Resolved:") == 2 and "soul" not in text

    text, subjects = night()
    assert (*jazz[:2], "resolved", jazz[3]) in subjects and text.count("Resolved:") == 1


def test_a_real_model_is_told_in_under_300_words_that_answer_five_questions(outside):
    result = bias_audit.audit(
        settings={"audit_inputs": {"movielens": {"path": str(outside("data/ml-1m"))}}},
        groups=["gender", "age"],
        algorithms={"wrmf": {}},
        policy={"fail_on": "any", "require_evidence": True},
    )
    text = str(result)
    assert len(text.split()) < 300
    assert re.match(
        r"Failed: “wrmf” has \d+ problems. The worst is that it shows too much “Action” to all users.",
        text,
    )
    assert {"Why", "Scale", "Relevance", "Next"} <= set(re.findall(r"^(\w+):", text, re.M))
    [whole, part] = re.findall(
        r"Why: The popularity .*: “Action” moves (\S+) percentage points, .* would move it (\S+)\.",
        text,
    )[0]
    [cause] = result.disparity_causes.query(
        "category == 'Action' and user_group == 'all'"
    ).itertuples()
    assert_rounds_to(whole, cause.share_change)
    assert_rounds_to(part, cause.popularity_part)
    assert not re.search("Look for|not settled", text)
    assert len(result.to_brief().split()) <= 120


@pytest.mark.parametrize("name", ["served", "@all <!channel> " + "very long " * 70])
def test_a_brief_has_at_most_120_words_and_no_code(service, name):
    lists = service.lists(FOR_PLUS, algorithm=name, days=[1], visits=1)
    result = bias_audit.audit(**service.inputs(lists), groups=["plan"], policy={"fail_on": "none"})
    brief = result.to_brief()
    assert brief.startswith("**Audited: “") and len(brief.split()) <= 120
    assert not re.search(r"`|(?<!\\)<|@all|table|_", brief)
    assert name != "served" or all(own in brief for own in ("“jazz”", "“plus”", "Scale:", "Next:"))


@pytest.mark.integration
@pytest.mark.parametrize("faults", [[], [Fault("metal", 0.1)]])
def test_a_push_of_items_with_one_label_displaces_the_categories_that_others_share(service, faults):
    jazz = service.items.query("category == 'jazz'")
    both = jazz[:120].assign(category="rock"), jazz[:120].assign(category="metal")
    service.items = pd.concat([service.items, *both])
    lists = service.lists(*faults, days=[1], visits=1).drop(columns="surface")
    is_pushed = (lists["rank"] > 7) & lists.user_id.isin(
        service.users.query("plan == 'plus'").user_id
    )
    lists.loc[is_pushed, "item_id"] = jazz.item_id.max() - lists["rank"]
    lists = lists.drop_duplicates(["user_id", "served_at", "item_id"])
    stories = bias_audit.audit(**service.inputs(lists), groups=["plan"]).stories
    assert set(zip(stories.category, stories.user_group, strict=True)) == {
        ("jazz", "plus"),
        *((fault.genre, "all") for fault in faults),
    }


def test_a_name_that_reads_like_our_own_words_stays_whole(service):
    name = "St. Louis (live: best) for all users"
    service.items["category"] = service.items.category.replace("jazz", name)
    lists = service.lists(Fault("metal", 4), Fault("jazz", 2), days=[1], visits=1)
    result = bias_audit.audit(**service.inputs(lists.drop(columns="surface")))
    assert f"Other problems: Too much “{name}” (+" in str(result)
    lists = service.lists(Fault("jazz", 2), days=[1], visits=1)
    result = bias_audit.audit(**service.inputs(lists.drop(columns="surface")))
    assert f"Across all users, “{name}” is " in result.to_brief().replace("\\", "")


@pytest.mark.integration
def test_a_pass_claims_no_acceptance_that_was_not_made():
    service = Service(0, size=2000)
    lists = [
        service.lists(algorithm="live", days=[1]),
        service.lists(Fault("jazz", 1.6), algorithm="cand", days=[1]),
    ]
    result = bias_audit.audit(
        **service.inputs(*(own.drop(columns="surface") for own in lists)),
        compare_to="live",
        policy={"min_share_change": 0.2},
    )
    assert result.passed and (result.algorithm_comparisons.verdict == "worse").any()
    assert str(result).startswith(
        "Passed: the audit found nothing in which “cand” is worse than “live”, apart from moves too small to count."
    )
    assert "accepted" not in str(result) and len(result.to_brief().split()) <= 120


@pytest.mark.integration
def test_a_share_is_rounded_one_way_in_a_comparison():
    """A share gets decimals where its gap is small, as it is for live."""
    shop = Shop(0, 4000)
    lists = shop.lists("live", 1.15, "Dance"), shop.lists("cand", 2, "Dance")
    result = bias_audit.audit(**shop.inputs(*lists), compare_to="live")
    [expected] = set(
        result.bias_disparity.query("category == 'Dance'").expected_preference_ratio.round(9)
    )
    shares = re.findall(r"([\d.]+)%", str(result).splitlines()[1])
    assert len({text for text in shares if abs(float(text) - 100 * expected) <= 0.5}) == 1


@pytest.mark.integration
def test_the_slope_is_told_of_the_worst_group_and_not_of_the_surest():
    model = Model(size=6000)
    model.users["age"] = np.where(model.users.user_id < 150, "old", "young")
    flat, flatter = (model.candidates(power=power, depth=10) for power in (0.3, -0.1))
    lists = pd.concat([flatter[flatter.user_id < 150], flat[flat.user_id >= 150]])
    result = model.audit(lists, groups=["age"], policy={"tolerance": 0.15})
    slopes = result.taste_fit.set_index("user_group").taste_slope
    assert slopes.idxmin() == "old" and len(result.checks.query("check_name == 'taste_slope'")) == 3
    assert "Among users with age “old”, “served” flattens" in str(result)


@pytest.mark.integration
def test_a_dip_that_has_ended_hides_no_push_in_a_column_that_nobody_named(service):
    faults = Fault("jazz", 0.1, {}, 3, 4), Fault("jazz", 3, {"surface": "search"}, 12)
    result = audited(service, *faults, groups=["plan"])
    assert str(result).startswith("Failed: “served” has 1 problem. It shows too much “jazz”")
    assert result.stories.first_day[0] == date(12)


@pytest.mark.integration
@pytest.mark.parametrize("days", [(1, 7), (3, 9)])
@pytest.mark.parametrize(("factor", "passes"), [(1.8, False), (1, True)])
def test_a_bias_that_live_no_longer_has_excuses_no_candidate(service, days, factor, passes):
    live = service.lists(Fault("jazz", 3, {}, *days), algorithm="live")
    candidate = service.lists(Fault("jazz", factor), algorithm="cand")
    result = bias_audit.audit(**service.inputs(live, candidate), compare_to="live")
    assert "worse" not in set(result.algorithm_comparisons.verdict)
    assert result.passed == passes
    assert ("That is worse than “live” has been since it changed" in str(result)) != passes


@pytest.mark.integration
def test_accepting_a_change_lets_no_later_fault_through(service):
    def gate(*faults, **options):
        lists = (
            service.lists(algorithm="live", days=[1]),
            service.lists(*faults, algorithm="cand", days=[1]),
        )
        return bias_audit.audit(
            **service.inputs(*lists), groups=["gender"], compare_to="live", **options
        )

    meant = Fault("metal", 2, {"gender": "F"})
    [argument] = re.findall("meant, pass `(.*?)` to audit", str(gate(meant)))
    later = gate(meant, Fault("rap", 1.6, {"gender": "M"}), **eval(f"dict({argument})"))
    assert (
        "too much “rap” to users with gender “M”" in str(later).splitlines()[0] and not later.passed
    )


@pytest.mark.integration
def test_a_push_that_moves_to_another_group_is_another_problem(service):
    runs = Runs()
    for day, plan in enumerate(("plus", "free"), 1):
        lists = service.lists(Fault("jazz", 2.5, {"plan": plan}), days=[day], visits=2)
        runs.record({"audit_experiments": {"main": {"groups": ["plan"]}}}, **service.inputs(lists))
    assert runs.values("user_group, state", "stories") == [("free", "open"), ("plus", "resolved")]


@pytest.mark.integration
def test_a_stored_gate_with_no_problems_still_says_what_is_worse(service):
    lists = (
        service.lists(algorithm="live", days=[1]),
        service.lists(FOR_PLUS, algorithm="cand", days=[1]),
    )
    audit = bias_audit.audit(**service.inputs(*lists), groups=["plan"], compare_to="live")._audit()
    text = formats.plain_text(dataclasses.replace(audit, stories=[]))
    assert text.startswith("Not ready to ship: “cand” is worse than “live”.\nFor ")
