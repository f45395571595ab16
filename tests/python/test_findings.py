"""Findings over several runs. Users chose five items of A and five of B."""

from datetime import timedelta

import pytest
from bias_audit.reports.cautions import cautions
from support.runs import START, Runs, in_order, shown, tilted


@pytest.fixture
def runs():
    return Runs()


def test_the_gate_stays_shut_when_an_algorithm_vanishes(runs):
    fair = shown(tilted(5), "fair") + shown(tilted(5), "also_fair")
    assert runs.run(fair + shown(tilted(8))) == {"A": "new", "B": "new"}
    assert runs.run(fair) == {"A": "unconfirmed", "B": "unconfirmed"}
    assert runs.values("has_input_shrunk, is_breach", "findings") == [(True, True)]


def test_the_gate_stays_shut_when_a_group_loses_its_labels(runs):
    served = shown(lambda user: tilted(8 if user % 2 else 2)(user))
    runs.run(served, genders=lambda user: "FM"[user % 2])
    runs.run(served, genders=lambda user: "FM"[user % 2] if user < 2 else None)
    assert runs.values("status, is_breach", "findings") == [("unconfirmed", True)]


def test_a_slow_drift_is_measured_from_the_last_alert(runs):
    """The intervals are about +17% to +44%, +36% to +61%, +54% to +75% and +69% to +87%."""
    statuses = [
        runs.run(shown(lambda user, count=count: "BA"[user < count] * 10))["A"]
        for count in (130, 148, 164, 178)
    ]
    assert statuses == ["new", "persisting", "worsened", "persisting"]


def test_a_category_that_nobody_chose_worsens_when_its_share_doubles(runs):
    statuses = [
        runs.run(shown(lambda user, count=count: "AAAAABBBB" + "BD"[user < count]))["D"]
        for count in (40, 60, 90, 90)
    ]
    assert statuses == ["new", "persisting", "worsened", "persisting"]


def test_a_move_near_the_minimum_share_does_not_flap(runs):
    def with_d(count):
        return lambda user: "AAAAABBBB" + "BD"[user < count]

    # D is 4% of what was chosen, and 5.1%, 4.9%, 5.1% and 4.1% of what was shown.
    statuses = [runs.run(shown(with_d(count)), with_d(80))["D"] for count in (102, 98, 102, 82)]
    assert statuses == ["new", "persisting", "persisting", "resolved"]


def test_another_spelling_is_the_same_finding(runs):
    runs.run(shown(tilted(8), "Ranker"), genders=lambda user: "F")
    runs.run(shown(tilted(8), "ranker"), genders=lambda user: "f")
    assert runs.values("status, has_input_shrunk", "findings") == [("persisting", False)]
    audit = runs.as_reported()
    cell = next(row for row in audit.findings if row["user_group"] == "f")
    assert sorted((row["run_id"], row["algorithm"]) for row in audit.history(cell)) == [
        ("0", "ranker"),
        ("1", "ranker"),
    ]


def test_windows_follow_each_other_after_a_run_without_one(runs):
    days = {START + timedelta(day): count for day, count in {2: 9, 4: 9, 6: 5, 8: 9}.items()}
    served = [row for day, count in days.items() for row in shown(tilted(count), at=day)]
    assert runs.run(served)["A"] == "new"
    assert [runs.run(served, window=day)["A"] for day in list(days)[2:]] == ["resolved", "new"]


def test_one_heavily_served_account_convicts_nobody_and_is_named(runs):
    times = (START + timedelta(minutes=minute) for minute in range(1000))
    bot = [row for at in times for row in shown(tilted(10), users=[0], at=at)]
    assert runs.run(shown(tilted(5)) + bot) == {}
    assert runs.values("verdict", "bias_disparity where category = 'A'") == [("inconclusive",)]
    assert runs.values("examples", "input_problems where problem = 'heavy_user'") == [("0",)]


def test_an_acceptance_that_matches_nothing_is_named(runs):
    entries = [{"category": name, "reason": name, "expires": START} for name in ("a", "Aa")]
    runs.run(shown(tilted(8)), accepted=entries)
    assert runs.values("examples", "input_problems where input_name = 'policy'") == [("Aa",)]


def test_items_explain_a_finding_by_the_users_who_got_a_list(runs):
    runs.run(
        shown(lambda user: "AAAAABBBDD", users=range(50)),
        chose=lambda user: "AAAAABBBBB" if user < 50 else "D" * 10,
    )
    assert runs.values(
        "item_id, input_share, output_share", "contributing_items where user_group = 'all'"
    ) == [("B10", 0.1, 0), ("B9", 0.1, 0), ("D10", 0, 0.1), ("D9", 0, 0.1)]


def test_old_logs_are_called_old(runs):
    runs.run(shown(tilted(5)), window=True)
    assert "so main describes 2026-01-05, not today" in cautions(runs.as_reported())[0].text


def test_another_measure_is_not_a_change_in_the_system(runs):
    """The first seven slots hold A. Weighing the top makes that look worse, and the bottom, fair."""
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
    fair = {"position_weight": [0, 0, 0, 0, 1, 1, 1, 1, 1, 1]}
    assert runs.run(served, **fair) == {}
    assert runs.values("problem", "input_problems where input_name = 'history'") == [
        ("measure_changed",)
    ]
    assert runs.run(served, **fair) == {}


def test_a_caveat_that_could_hide_a_finding_keeps_it_open(runs):
    runs.run(shown(tilted(8)))
    with_strangers = shown(tilted(5), users=range(400))
    assert runs.run(with_strangers) == {"A": "unconfirmed", "B": "unconfirmed"}
