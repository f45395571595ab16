"""Findings over several runs, through the real SQL. Users chose five items of A and five of B."""

from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from bias_audit.reports.data import Audit
from bias_audit.reports.wording import warnings

USERS = range(200)
START = datetime(2026, 1, 1)


def shown(letters, algorithm="served", users=USERS, at=START + timedelta(4)):
    """`letters` gives a user's ten categories as letters."""
    return [
        {
            "user_id": str(user),
            "item_id": f"{category}{rank}",
            "rank": rank,
            "algorithm": algorithm,
            "served_at": at,
        }
        for user in users
        for rank, category in enumerate(letters(user), 1)
    ]


def tilted(count):
    return lambda user: "A" * count + "B" * (10 - count)


def as_reported(replay):
    aliases = {"this_run": "int_audit__run", "this_history": "int_audit__judged_cells"}
    names = [*aliases, "audit_history", "findings", "input_problems", "bias_disparity"]
    return Audit.read({name: replay.connection.table(aliases.get(name, name)) for name in names})


class Runs:
    def __init__(self, replay):
        self.replay = replay
        self.stored = {name: replay.original[name][:0] for name in ("audit_runs", "audit_history")}

    def run(self, served, chose=lambda user: "AAAAABBBBB", genders=None, window=None, **inputs):
        """Audits and records one run. Returns the status of each of everyone's findings."""
        [settings] = self.replay.original["input_audit__settings"].to_pylist()
        number = len(self.stored["audit_runs"])
        settings |= {"run_id": str(number), "run_at": datetime(2026, 6, 1 + number)}
        experiment = next(
            row
            for row in self.replay.original["input_audit__experiments"].to_pylist()
            if row["experiment"] == "ten"
        )
        if window:
            experiment |= {"served_days": 1, "history_days": 99, "settings_fingerprint": "window"}
            experiment["as_of"] = window
        self.replay.run(
            settings=[{**settings, "fail_on": "any"}],
            experiments=[experiment],
            served_lists=served,
            interactions=[{**row, "occurred_at": START} for row in shown(chose)],
            items=[{"item_id": f"{c}{n}", "category": c} for c in "ABD" for n in range(1, 11)],
            users=[{"user_id": str(u), "attribute_1": genders and genders(u)} for u in USERS],
            **self.stored,
            **inputs,
        )
        sources = {"audit_runs": "int_audit__run", "audit_history": "int_audit__judged_cells"}
        for name, rows in self.stored.items():
            added = self.replay.rows(f"from {sources[name]}")
            self.stored[name] = pa.concat_tables([rows, pa.Table.from_pylist(added, rows.schema)])
        return dict(self.values("category, status", "findings where user_group = 'all'"))

    def values(self, columns, source):
        return self.replay.values(f"select distinct {columns} from {source} order by all")


@pytest.fixture
def runs(replay):
    return Runs(replay)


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
    audit = as_reported(runs.replay)
    cell = next(row for row in audit.findings if row["user_group"] == "f")
    assert [(row["run_id"], row["algorithm"]) for row in audit.history(cell)] == [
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


def test_old_logs_are_called_old(replay):
    audit = as_reported(replay.run())
    assert "so week describes 2026-01-10, not today" in warnings(audit)[0]
