"""The life of a row, its acceptances and the gate. Intervals are the estimate plus or minus 0.04 unless they say."""

from collections import Counter

import numpy as np
import pytest
from support.batches import FOR_EVER
from support.judge import Judge, cell, check
from support.runs import INIT, TODAY

NEWS = {"fail_on": "new", "require_evidence": True}
BLOCKED, UNPROVEN = "all_clear_withheld", "not_enough_evidence"


def slope(estimate, margin=0.02, **columns):
    return check("taste_slope", estimate, margin, "raised" if estimate else "clear", **columns)


def small(share_change):
    """A category of 4% that is clearly off, and moves this share of the slots."""
    return cell(share_change / 0.04, 0.03, expected=0.04)


def evidence(share):
    outcome = "raised" if share > 0.5 else "clear"
    return check("evidence", share, 0, outcome, allowed=0.5)


def top_slots(shift):
    return check("top_slots", shift, outcome="raised" if shift else "clear")


def told(outcomes):
    """As the stories below are written: a status or -, and ! where the gate fails."""
    return " ".join((status or "-") + "!" * bool(reason) for status, reason in outcomes)


# Each is its nights, and what is told of them.
AT_ONCE = {
    "the manual's example": (
        [
            cell(0),
            cell(0.3, 0.05),
            cell(0.25, 0.05),
            cell(0.5, 0.06),
            cell(0.12, 0.05),
            cell(0.05, 0.22),
            cell(0.01),
        ],
        "- new! persisting worsened! persisting unconfirmed resolved",
    ),
    "astride the tolerance, or too slight, nothing opens": (
        [cell(0.125, 0.075), small(0.005)],
        "- -",
    ),
    "a change of side is new": ([cell(0.3), cell(-0.3)], "new! new!"),
    "a slow drift is measured from the last alert": (
        [cell(0.3, 0.13), cell(0.48, 0.12), cell(0.64, 0.1), cell(0.78, 0.09)],
        "new! persisting worsened! persisting",
    ),
    "a return after a dip is no news, but one after a real fall is": (
        [cell(excess) for excess in (0.5, 0.4, 0.5, 0.3, 0.5)],
        "new! persisting persisting persisting worsened!",
    ),
    "a slow fall is caught too": (
        [cell(-0.3), cell(-0.35), cell(-0.4)],
        "new! persisting worsened!",
    ),
    "a category that nobody chose worsens when its share doubles": (
        [cell(None, shown=share) for share in (0.02, 0.03, 0.045, 0.045)],
        "new! persisting worsened! persisting",
    ),
    "a move near the minimum share does not flap": (
        list(map(small, (0.011, 0.009, 0.0102, 0.0045))),
        "new! persisting persisting resolved",
    ),
    "too few users clear nothing": ([cell(0.3), cell(0, 0.5, users=20)], "new! unconfirmed!"),
    "another spelling is the same finding": (
        [
            cell(0.3, algorithm="Ranker", category="Été"),
            cell(0.3, algorithm="ranker", category="été"),
        ],
        "new! persisting",
    ),
    "a check lives as a finding does": (
        list(map(slope, (0, -0.47, -0.47, -0.8, 0.67, 0, 0))),
        "- new! persisting worsened! new! resolved -",
    ),
    "and keeps its side while it is unconfirmed": (
        [slope(-0.5), check("taste_slope", 0.2, 0.4, "unsure"), slope(-0.5)],
        "new! unconfirmed persisting",
    ),
    "a want of evidence is news once": (
        list(map(evidence, (0.6, 0.61, 1, 0))),
        "new! persisting persisting resolved",
    ),
    "and so are the top slots": (
        list(map(top_slots, (None, 0.2, 0.25, 0.5))),
        "- new! persisting worsened!",
    ),
    "a caveat has no history, and always blocks": (
        [check("unknown_items", 0.1)] * 2,
        "open! open!",
    ),
    "unless it hides nothing": (
        [check("heavy_users", None, can_fail=False), check("unknown_users", None)],
        "open open",
    ),
}
CONFIRMED_BY_THREE = {
    "a marginal finding waits, and a clear night starts the count again": (
        [cell(excess, 0.015) for excess in (0.15, 0.1, 0.15, 0.15, 0.15, 0.15)],
        "pending - pending pending new! persisting",
    ),
    "a large one does not": ([cell(0.3)], "new!"),
    "nor does a sudden one": ([cell(0), cell(0.19)], "- new!"),
    "nor a category that nobody chose": ([cell(None, shown=0.011)], "new!"),
    "a small step waits, and a jump does not": (
        [cell(excess, 0.015) for excess in (0.3, 0.34, 0.34, 0.34, 0.6)],
        "new! persisting persisting worsened! worsened!",
    ),
    "a marginal check waits": ([slope(-0.15)] * 3, "pending pending new!"),
    "and a large one does not": ([slope(-0.5)], "new!"),
}
AFTER_A_BASELINE = {
    "the first run passes": ([cell(0.3), cell(0.3)], "new persisting"),
    "with any check": ([[slope(-0.5), evidence(1), top_slots(0.2)]], "new"),
    "what was slow to be confirmed is no news": (
        [cell(0.2, 0.11), *[cell(0.21, 0.1)] * 3],
        "- pending persisting persisting",
    ),
    "nor is what crossed the least share by chance": (
        list(map(small, (0.0098, 0.0102, 0.0102))),
        "- pending persisting",
    ),
    "nor a large one that was as large": (
        [cell(0.6, expected=0.016), *[cell(0.6, expected=0.02)] * 2],
        "- pending persisting",
    ),
    "nor what was resolved by chance": (
        [cell(0.3, 0.15, 0.04), cell(0.15, 0.16, 0.04), *[cell(0.3, 0.15, 0.04)] * 2],
        "new resolved pending persisting",
    ),
    "nor a check that crossed its line": (
        [check("moved_share", 0.11, 0.02, "unsure"), *[check("moved_share", 0.13, 0.02)] * 2],
        "- pending persisting",
    ),
    "a large one waits if it was nearly as large": (
        [cell(0.16, 0.07), cell(0.31, 0.07)],
        "- pending",
    ),
    "and otherwise does not": ([cell(0, 0.15), cell(0.4, 0.18)], "- new!"),
    "the same excess is news in a category that has grown": (
        [cell(0.6, expected=0.01), cell(0.6, expected=0.2)],
        "- new!",
    ),
    "what is clearly larger is": ([cell(0.05), *[cell(0.16)] * 2], "- pending new!"),
    "and so is what comes back after it was mended": (
        [cell(0.3), cell(0), cell(0.3)],
        "new resolved new!",
    ),
    "a slow drift is caught all the same": (
        [cell(0.1 + 0.025 * night) for night in range(7)],
        "- - pending persisting persisting worsened! persisting",
    ),
    "a baseline that said little excuses nothing": ([cell(0.1, 0.9), cell(0.5)], "- new!"),
    "nor does it cover an algorithm that came later": (
        [cell(0), *[[cell(0), cell(0.16, algorithm="later")]] * 2],
        "- pending new!",
    ),
    "a small step waits, and a jump fails at once": (
        [cell(excess, 0.015) for excess in (0.14, 0.18, 0.18, 0.6)],
        "new persisting worsened! worsened!",
    ),
}


@pytest.mark.parametrize(
    ("stories", "policy"),
    [
        (AT_ONCE, NEWS),
        (CONFIRMED_BY_THREE, NEWS | {"confirm_runs": 3}),
        (AFTER_A_BASELINE, NEWS | {"confirm_runs": 2, "first_run": "baseline"}),
    ],
    ids=["at once", "confirmed by three", "after a baseline"],
)
def test_each_story_is_told_night_by_night(stories, policy):
    outcomes = Judge(**policy).nights({name: nights for name, (nights, _) in stories.items()})
    assert {name: told(own) for name, own in outcomes.items()} == {
        name: expected for name, (_, expected) in stories.items()
    }


def test_what_each_rule_fails_on():
    rows = {
        "finding": cell(0.3),
        "slope": slope(-0.5),
        "worse slope": slope(-0.5, is_worse_than_baseline=True),
        "split": check("hidden_split", 0.5, 0.04),
        "evidence": evidence(1),
        "caveat": check("unknown_items", 0.1),
        "stale": check("logs_too_old", 4, algorithm=None),
    }
    judge = Judge(require_evidence=True)
    judge.night(rows)

    def failing(**policy):
        return {name: reason for name, (_, reason) in judge.night(rows, **policy).items() if reason}

    always = {"caveat": BLOCKED, "stale": "logs_too_old"}
    blocked = {**always, "split": BLOCKED, "evidence": UNPROVEN}
    assert failing(fail_on="new") == always
    assert failing(fail_on="none") == blocked
    assert failing(fail_on="any") == blocked | dict.fromkeys(
        ["finding", "slope", "worse slope"], "breach"
    )
    assert failing(fail_on="regression") == blocked | {"worse slope": "breach"}
    assert failing(fail_on="any", require_evidence=False) == {
        "finding": "breach",
        "stale": "logs_too_old",
    }


def test_of_several_reasons_the_gate_gives_the_weightiest_and_counts_the_breaches():
    rows = [
        cell(0.3),
        cell(-0.3, category="B"),
        slope(-0.5),
        check("logs_too_old", 4, algorithm=None),
    ]
    rows += [check("unknown_items", 0.1), evidence(1)]
    judge = Judge(fail_on="any", require_evidence=True)
    judge.night({str(first): rows[first:] for first in (0, 3, 4, 5)})
    assert judge.values("reason, breach_count, age_days, is_too_old", "gate") == [
        (BLOCKED, 0, None, False),
        ("breach", 3, 4, True),
        ("logs_too_old", 0, 4, True),
        (UNPROVEN, 0, None, False),
    ]


def test_a_shrunken_or_stale_input_resolves_nothing_and_opens_no_gate():
    women = {"group_attribute": "gender", "user_group": "F"}
    stories = {
        "algorithm gone": [cell(0.6), [], []],
        "group gone": [[cell(0), cell(0.6, **women)], cell(0), cell(0)],
        "stale": [cell(0.6), *[[cell(0), check("logs_too_old", 4, algorithm=None)]] * 2],
    }
    stories = {
        name: [night or cell(0, algorithm="other") for night in own]
        for name, own in stories.items()
    }
    judge = Judge(fail_on="any")
    outcomes = judge.nights(stories)
    assert {name: own[1:] for name, own in outcomes.items()} == {
        "algorithm gone": [("unconfirmed", "breach")] * 2,
        "group gone": [("unconfirmed", "breach")] * 2,
        "stale": [("unconfirmed", "logs_too_old")] * 2,
    }
    assert judge.values("has_input_shrunk, is_breach, verdict", "findings") == [
        (False, False, "calibrated"),
        *[(True, True, None)] * 2,
    ]


def test_a_shrunken_input_stays_flagged_until_its_size_is_accepted():
    judge, women = Judge(**NEWS), {"group_attribute": "gender", "user_group": "F"}
    judge.night({"x": [cell(0), cell(0.6, **women)]})
    fewer = {"x": [cell(0), cell(0, users=80, **women)]}
    assert [judge.night(fewer)["x"] for _ in range(2)] == [("unconfirmed", "input_shrank")] * 2
    assert judge.night(fewer, max_shrink=1)["x"] == ("resolved", None)
    assert judge.night(fewer)["x"] == (None, None)


@pytest.mark.parametrize(("require_evidence", "again"), [(False, "persisting"), (True, "new!")])
def test_a_rerun_is_no_sighting_and_repeats_its_outcome_under_require_evidence(
    require_evidence, again
):
    judge = Judge(fail_on="new", confirm_runs=2, require_evidence=require_evidence)
    nights = [judge.night({"x": cell(0.16)}, is_rerun=bool(n % 2))["x"] for n in range(4)]
    assert told(nights) == f"pending pending new! {again}"


def test_another_measure_or_setting_is_not_a_change_in_the_system():
    judge, columns = (
        Judge(fail_on="new"),
        "experiment, status, has_settings_changed, is_due_to_settings",
    )
    judge.night(
        {
            "edge": cell(0.15, 0.01),
            "mended": cell(0.8),
            "slight": cell(0.08, 0.01),
            "kept": cell(0.8),
        }
    )
    judge.night(
        {
            "edge": cell(0.16, 0.01),
            "mended": cell(0),
            "slight": cell(0.08, 0.01),
            "kept": cell(0.8),
        },
        min_share_change=0.2,
    )
    assert judge.values(columns, "findings") == [
        ("edge", "resolved", True, True),
        ("kept", "persisting", True, False),
        ("mended", "resolved", True, False),
    ]
    judge.night({"kept": cell(0.8), "edge": cell(0.5)})
    assert judge.night({"kept": cell(2), "edge": cell(0)}, measure="-log") == {
        "kept": ("persisting", None),
        "edge": (None, None),
    }
    assert judge.values("previous_excess_disparity", "findings") == [(None,)]


def test_a_finding_is_news_when_the_measure_changes_back():
    judge = Judge(fail_on="new", first_run="baseline")
    nights = [
        judge.night({"x": cell(excess)}, measure)["x"]
        for excess, measure in [(0, ""), (0, "-log"), (1, "")]
    ]
    assert told(nights) == "- - new!"


def floor(target, shown):
    return cell(shown / target - 1, 0.01, target, yardstick="at_least")


# Each is the size that an entry states, a row that it still holds for, and rows that have outgrown it.
SIZES = {
    "an excess": ({"excess": 0.4}, cell(0.55), [cell(0.61), cell(-0.4), cell(None, shown=0.5)]),
    "one that is not clearly past": ({"excess": 0.4}, cell(0.7, 0.35), [cell(0.7, 0.25)]),
    "a shortfall": ({"excess": -0.8}, cell(-0.88), [cell(-0.91), cell(0.3)]),
    "a category that nobody chose": (
        {"share_change": 0.02},
        cell(None, shown=0.029),
        [cell(None, shown=0.031)],
    ),
    "a floor that is missed altogether": (
        {"excess": -1, "share_change": 0.25},
        floor(0.25, 0),
        [floor(0.9, 0)],
    ),
    "a slope": ({"check": "taste_slope", "excess": -0.3}, slope(-0.44), [slope(-0.46), slope(0.3)]),
    "a want of evidence": ({"check": "evidence", "excess": 0.6}, evidence(0.75), [evidence(0.85)]),
    "a caveat": (
        {"check": "unknown_items", "excess": 0.06},
        check("unknown_items", 0.1),
        [check("unknown_items", 0.12)],
    ),
}


def test_an_acceptance_ends_when_its_row_clearly_grows_or_changes_sides():
    stories = {
        f"{name} {n}": (size, row, n == 0)
        for name, (size, held, outgrown) in SIZES.items()
        for n, row in enumerate([held, *outgrown])
    }
    accepted = [{"experiment": name, **size, **FOR_EVER} for name, (size, _, _) in stories.items()]
    judge = Judge(fail_on="any", require_evidence=True, accepted=accepted)
    outcomes = judge.night({name: row for name, (_, row, _) in stories.items()})
    assert {name: not reason for name, (_, reason) in outcomes.items()} == {
        name: holds for name, (_, _, holds) in stories.items()
    }
    assert set(judge.values("is_accepted, has_outgrown_acceptance, is_breach", "findings")) == {
        (True, False, False),
        (False, True, True),
    }
    assert judge.values("count(*)", "int_audit__judged where is_accepted_at_any_size") == [(0,)]


def test_an_entry_with_no_size_takes_that_of_the_run_before_it():
    stories = {
        "cell": [cell(0.2), cell(0.25), cell(0.4), cell(0.4), cell(-0.4)],
        "slope": [slope(-0.2), slope(-0.22), slope(-0.5), slope(-0.5), slope(0.5)],
        "caveat": [check("unknown_items", share) for share in (0.06, 0.07, 0.5, 0.5, 0.9)],
    }
    judge = Judge(**NEWS)
    judge.night({name: own[0] for name, own in stories.items()})
    accepted = [
        FOR_EVER,
        *({"check": name, **FOR_EVER} for name in ("taste_slope", "unknown_items")),
    ]
    outcomes = judge.nights({name: own[1:] for name, own in stories.items()}, accepted=accepted)
    assert [[bool(reason) for _, reason in own] for own in outcomes.values()] == [
        [False, True, True, True]
    ] * 3


def test_an_entry_made_at_one_floor_does_not_hold_at_a_much_higher_one():
    judge = Judge(fail_on="any", accepted=[FOR_EVER])
    for _ in range(2):
        outcomes = judge.night(
            {"some": floor(0.25, 0.2), "none": floor(0.25, 0), "same": floor(0.25, 0)}, "-25"
        )
        assert {reason for _, reason in outcomes.values()} == {None}
    outcomes = judge.night(
        {"some": floor(0.9, 0.2), "none": floor(0.9, 0), "same": floor(0.26, 0)}, "-90"
    )
    assert {name for name, (_, reason) in outcomes.items() if reason} == {"some", "none"}


def test_an_entry_accepts_only_what_it_names_and_until_its_last_day():
    today = {"reason": "known", "expires": f"{TODAY:%Y-%m-%d}"}
    entries = {
        "a check accepts no cell": {"check": "taste_slope", **FOR_EVER},
        "a cell accepts no check": FOR_EVER,
        "another check": {"check": "moved_share", **FOR_EVER},
        "another group": {"check": "taste_slope", "user_group": "F", **FOR_EVER},
        "in any case": {"check": "taste_slope", "algorithm": "Served", **FOR_EVER},
        "a check for today": {"check": "taste_slope", **today},
        "a cell for today": today,
        "the later of two": today,
    }
    accepted = [{"experiment": name, **entry} for name, entry in entries.items()]
    accepted += [{"experiment": "the later of two", **FOR_EVER}]
    of_cells = ("a check accepts no cell", "a cell for today", "the later of two")
    stories = {name: [cell(0.3) if name in of_cells else slope(-0.5)] * 2 for name in entries}
    outcomes = Judge(**NEWS, accepted=accepted).nights(stories)
    assert [told(own) for own in outcomes.values()] == [
        *["new! persisting"] * 4,
        "new persisting",
        *["new persisting!"] * 2,
        "new persisting",
    ]


def test_a_row_in_doubt_is_judged_as_comparable_only_once_every_caveat_is_accepted():
    doubts = "arms_served_apart, arms_unlike"
    rows = [check(name, 0.3) for name in doubts.split(", ")] + [
        check(
            "regression",
            0.5,
            0.04,
            "raised" if lifted else "unsure",
            category="A",
            doubts=doubts,
            is_doubt_lifted=lifted,
        )
        for lifted in (True, False)
    ]
    entries = [
        ("one", "arms_unlike", 0.3),
        ("both", "arms_unlike", 0.3),
        ("outgrown", "arms_unlike", 0.1),
    ]
    entries += [(name, "arms_served_apart", 0.3) for name in ("both", "outgrown")]
    accepted = [{"experiment": e, "check": c, "excess": size, **FOR_EVER} for e, c, size in entries]
    outcomes = Judge(require_evidence=True, accepted=accepted).night(
        dict.fromkeys(["none", "one", "both", "outgrown"], rows)
    )
    assert {name: reason for name, (_, reason) in outcomes.items()} == {
        "none": BLOCKED,
        "one": BLOCKED,
        "both": "breach",
        "outgrown": BLOCKED,
    }


def test_thirty_nights_of_an_unchanged_system_fail_at_most_one_and_a_slow_drift_is_caught():
    """Each of 20 systems has a dozen disparities from 8% to 25%, measured with standard errors of 2 to 6 points."""
    draw, judge = np.random.default_rng(0), Judge(**INIT["audit_policy"])
    truths = draw.uniform(0.08, 0.25, (20, 12)) * draw.choice([-1, 1], (20, 12))
    errors, shares = draw.uniform(0.02, 0.06, (20, 12)), draw.uniform(0.04, 0.3, (20, 12))
    failures = Counter()
    for night in range(31):
        seen = draw.normal(truths, errors)
        stories = {
            str(s): [
                cell(seen[s, c], 1.96 * errors[s, c], shares[s, c], category=str(c))
                for c in range(12)
            ]
            for s in range(20)
        }
        stories["drifting"] = cell(draw.normal(0.08 + 0.01 * night, 0.03), 0.06)
        failures.update(name for name, (_, reason) in judge.night(stories).items() if reason)
    assert failures.pop("drifting") >= 1
    assert max(failures.values(), default=0) <= 1


def test_a_move_of_exactly_the_least_change_is_a_finding_whatever_its_last_bits():
    shown = {"under": 0.02 + 1e-15, "over": 0.02 - 1e-15, "short": 0.0201}
    stories = {
        name: cell(-1 / 3, expected=0.03) | {"output_preference_ratio": share}
        for name, share in shown.items()
    }
    statuses = {name: own[0] for name, own in Judge().night(stories).items()}
    assert statuses == {"under": "new", "over": "new", "short": None}


def test_a_drift_that_grows_resolves_a_finding_only_where_it_was_not_allowed_for_before():
    met = {"main": cell(0.25, drift=0.25, verdict="within_drift")}

    def second_night(first_policy, stored_as=None):
        judge = Judge(fail_on="any")
        judge.night({"main": cell(0.25)}, **first_policy)
        if stored_as is not None:
            runs = judge.stored["audit_runs"]
            place = runs.column_names.index("settings_json")
            judge.stored["audit_runs"] = runs.set_column(place, "settings_json", [[stored_as]])
        return judge.night(met)["main"]

    assert second_night({}) == ("persisting", "breach")
    assert second_night({"allow_drift": False}) == ("resolved", None)
    assert second_night({}, stored_as='{"policy": {"fail_on": "any"}}') == ("resolved", None)
