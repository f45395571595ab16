"""Whole audits over several nights, and what is said of them. test_judge.py has the rules themselves.

Users chose five items of A and five of B.
"""

import dataclasses
from datetime import timedelta

import numpy as np
import pytest
from bias_audit import AuditError
from bias_audit.publishing.repairs import write_repairs
from bias_audit.reports.page import trends
from bias_audit.reports.summary import formats
from bias_audit.reports.summary.cautions import cautions
from support.runs import INIT, START, TODAY, Runs, in_order, leaning, shown, tilted
from support.simulation import World
from support.words import unmarked

NEW = {"fail_on": "new"}


@pytest.fixture
def runs():
    return Runs()


def summary(runs):
    return unmarked(formats.plain_text(runs.as_reported()))


def test_a_second_night_is_told_beside_the_first(runs):
    """One system jumps, one stays, one is mended and is spelt otherwise, and one was always fair."""
    pins = [{"algorithm": "fair", "user_group": "all", "category": "b"}, {"category": "Z"}]
    policy = {**NEW, "pinned": pins}
    same = shown(tilted(9), "old") + shown(tilted(5), "fair")
    runs.run(
        same + leaning(180) + shown(tilted(8), "Mended"), genders=lambda user: "F", policy=policy
    )
    mistyped = [{"category": name, "reason": "sale", "expires": START} for name in ("b", "Aa")]
    runs.run(
        same + shown(tilted(8)) + shown(tilted(5), "mended"),
        genders=lambda user: "f",
        policy=policy,
        accepted=[{**entry, "algorithm": "fair"} for entry in mistyped],
    )
    assert runs.values("algorithm, status, has_input_shrunk", "findings") == [
        ("mended", "resolved", False),
        ("old", "persisting", False),
        ("served", "worsened", False),
    ]
    assert runs.values("rank, algorithm, is_breach", "stories where state = 'open'") == [
        (1, "old", False),
        (2, "served", True),
    ]
    audit, text = runs.as_reported(), summary(runs)
    assert (
        "60% more than expected (95% interval +58% to +62%), among 200 users. Last time it was +18%."
        in text
    )
    # The worst problem leads, though it is old, and the one that fails follows.
    assert text.startswith("Failed: old and served have 2 problems, of which 1 fails this run.")
    assert "A is 90% of what old shows" in text.splitlines()[2]
    assert "\nFails this run: Across all users, A is 80% of what served shows" in text
    assert "check their spelling: algorithm fair, category Aa (sale) (count: 1)" in text

    cell = next(
        row for row in audit.findings if (row["algorithm"], row["user_group"]) == ("mended", "f")
    )
    assert sorted((row["run_id"], row["algorithm"]) for row in audit.history(cell)) == [
        ("0", "mended"),
        ("1", "mended"),
    ]
    lines, note = trends.series(audit, "main", audit.rows("bias_disparity", "main"))
    assert lines[0][0]["algorithm"] == "fair" and "mended" in {
        line[0]["algorithm"] for line in lines
    }
    assert "the pin on category Z" in note

    unexplained = dataclasses.replace(audit, findings=[], stories=[], checks=[])
    assert unmarked(formats.plain_text(unexplained)).startswith("Failed: the policy is not met")


@pytest.mark.integration
def test_a_rerun_adds_no_point_and_what_a_setting_resolved_is_put_down_to_it(runs):
    runs.run(leaning(150) + shown(tilted(9), "mended"))
    runs.run(night := leaning(160) + shown(tilted(5), "mended"), policy={"min_share_change": 0.2})
    assert runs.values("algorithm, status, is_due_to_settings", "findings") == [
        ("mended", "resolved", False),
        ("served", "resolved", True),
    ]
    ends = [line for line in summary(runs).splitlines() if line.startswith("Resolved: ")]
    assert [("under served" in line, "a change of settings" in line) for line in sorted(ends)] == [
        (False, False),
        (True, True),
    ]
    runs.run(night, policy={"min_share_change": 0.2})
    lines, _ = trends.series(runs.as_reported(), "main", [])
    assert {len(line) for line in lines} == {2}


@pytest.mark.integration
def test_logs_are_as_old_as_their_newest_list_and_a_backfill_as_it_was_then(runs):
    policy = {"max_age_days": 3}
    runs.run(shown(tilted(5), at=TODAY - timedelta(3)), policy=policy)
    assert runs.failure is None
    runs.run(shown(tilted(8), at=START + timedelta(4)), window=True, policy=policy)
    assert (runs.failure, runs.values("is_too_old", "gate")) == ("breach", [(True,)])
    assert "newest log is 148.0 days old, where max_age_days allows 3" in summary(runs)
    assert "so “main” describes 2026-01-05, not today" in cautions(runs.as_reported())[0].text
    runs.run(shown(tilted(5)), window=START + timedelta(4), policy=policy)
    assert runs.failure is None
    with pytest.raises(
        AuditError, match=r"max_age_days is set, but audit_inputs.served_lists has no times"
    ):
        runs.run(shown(tilted(5), at=None), policy=policy)


def test_a_caveat_that_could_hide_a_finding_keeps_it_open_but_the_top_slots_do_not(runs):
    runs.run(shown(tilted(8)) + shown(tilted(8), "sorted"))
    newcomers = shown(tilted(9), users=range(200, 400))
    runs.run(shown(tilted(5)) + newcomers + in_order(shown(tilted(5), "sorted")))
    assert runs.values("algorithm, status", "findings") == [
        ("served", "unconfirmed"),
        ("sorted", "resolved"),
    ]
    assert runs.values("caveat", "caveats where algorithm = 'sorted'") == [("top_slots",)]
    assert runs.failure is None


def test_one_heavily_served_account_convicts_nobody_and_is_named(runs):
    times = (START + timedelta(minutes=minute) for minute in range(1000))
    bot = [row for at in times for row in shown(tilted(10), users=[0], at=at)]
    assert runs.run(shown(tilted(5)) + bot) == {}
    assert runs.values("verdict", "bias_disparity where category = 'A'") == [("inconclusive",)]
    assert runs.values("examples", "input_problems where problem = 'heavy_user'") == [("0",)]


def test_items_explain_a_finding_by_the_users_who_got_a_list(runs):
    runs.run(
        shown(lambda user: "AAAAABBBDD", users=range(50)),
        chose=lambda user: "AAAAABBBBB" if user < 50 else "D" * 10,
    )
    assert runs.values(
        "item_id, input_share, output_share", "contributing_items where user_group = 'all'"
    ) == [("B10", 0.1, 0), ("B9", 0.1, 0), ("D10", 0, 0.1), ("D9", 0, 0.1)]


@pytest.mark.integration
def test_the_gate_stays_shut_when_an_algorithm_or_a_groups_labels_vanish(runs):
    fair = shown(tilted(5), "fair") + shown(tilted(5), "also_fair")
    served = shown(lambda user: tilted(8 if user % 2 else 2)(user))
    runs.run(fair + served + shown(tilted(8), "gone"), genders=lambda user: "FM"[user % 2])
    runs.run(fair + served, genders=lambda user: "FM"[user % 2] if user < 2 else None)
    assert runs.values("algorithm, status, has_input_shrunk, is_breach", "findings") == [
        (algorithm, "unconfirmed", True, True) for algorithm in ("gone", "served")
    ]


@pytest.mark.integration
def test_windows_follow_each_other_after_a_run_without_one(runs):
    days = {START + timedelta(day): count for day, count in {2: 9, 4: 9, 6: 5, 8: 9}.items()}
    served = [row for day, count in days.items() for row in shown(tilted(count), at=day)]
    assert runs.run(served)["A"] == "new"
    assert [runs.run(served, window=day)["A"] for day in list(days)[2:]] == ["resolved", "new"]


@pytest.mark.integration
def test_another_weight_or_yardstick_is_another_measure(runs):
    """The first seven slots hold A. Weighing the top makes that look worse."""
    served = in_order(shown(tilted(7)))
    assert runs.run(served) == {"A": "new", "B": "new"}
    assert runs.run(served, position_weight={"geometric": 0.5}) == {
        "A": "persisting",
        "B": "persisting",
    }
    assert runs.values("previous_excess_disparity, has_settings_changed", "findings") == [
        (None, True)
    ]
    assert len(runs.as_reported().history(runs.as_reported().findings[0])) == 1
    assert runs.run(served, against={"A": {"at_least": 0.6}}) == {}
    assert runs.values("problem", "input_problems where input_name = 'history'") == [
        ("measure_changed",)
    ]
    floor = {"A": {"at_least": 0.9}}
    assert [runs.run(shown(tilted(count)), against=floor)["A"] for count in (8, 8, 9)] == [
        "new",
        "persisting",
        "resolved",
    ]


@pytest.mark.integration
def test_only_a_repair_that_can_replace_the_last_takes_its_name(runs, tmp_path):
    fair = {"type": "rerank", "base": "served", "attribute": "all", "compare_strengths": []}
    written = []
    for night, (user_count, basis) in enumerate([(200, "score"), (200, "rank"), (80, "score")]):
        rows = [{**row, "score": -row["rank"]} for row in shown(tilted(7), users=range(user_count))]
        runs.run(rows, algorithms={"fair": {**fair, "score_basis": basis}}, list_length=4)
        write_repairs(runs.as_reported(), folder := tmp_path / str(night))
        written.append(sorted(path.parent == folder for path in folder.rglob("*.json")))
    assert written == [[False, True], [False], [False]]
    assert "its earlier file in repairs/ is kept" in summary(runs)


@pytest.mark.slow
@pytest.mark.parametrize("window", [1, 7])
def test_sixty_nights_at_the_tolerance_fail_at_most_three_and_a_jump_fails_at_once(runs, window):
    """Three groups each get 10% too much of a category. With a window, nights share most of their lists."""
    world, failures = World(np.random.default_rng(window), [1400] * 3), []
    boosts = {(group, group): 0.1 for group in range(3)}
    nightly = []
    for night in range(1 - window, 62):
        boosts[0, 0] = 0.1 if night < 61 else 1.1 * 1.5 - 1
        turn = np.arange(night % window, 4200, window)
        nightly = [*nightly, world.lists(boosts, turn)][-window:]
        if night == 61:
            nightly = [world.lists(boosts)]
        if night >= 0:
            runs.record(
                {**INIT, "audit_experiments": {"main": {"groups": ["team"]}}},
                **world.inputs(*nightly),
            )
            failures.append(runs.failure)
    print(f"window of {window}: {sum(map(bool, failures[1:61]))} of 60 nights fail")
    assert sum(map(bool, failures[:61])) <= 3
    assert failures[61] == "breach"
