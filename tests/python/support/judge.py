"""Nights of rows through the real judge, with no audit behind them. Each story is an experiment of its own."""

from datetime import timedelta

import pandas as pd
from bias_audit.api.tables import RECORDED_AT_ONCE
from bias_audit.database import scratch_connection
from bias_audit.inprocess.ruled_out import recorded_columns
from bias_audit.inprocess.warehouse import Warehouse
from bias_audit.publishing.history import THIS_RUN

from .runs import TODAY

_GROUP = {"algorithm": "served", "group_attribute": "all", "user_group": "all"}
_SERVED = {
    "audit_inputs": {name: {"path": "unread"} for name in ("interactions", "items", "served_lists")}
}
_FROM_CELLS = ("disparity", "input_shrank", "nothing_judged")
_UNREAD = """
create table int_audit__list_errors as select 1;
create table int_audit__left_out as select '' as experiment, '' as problem, 0 as case_count limit 0;
create table int_audit__algorithms as select 1 as view_key, '' as experiment, '' as algorithm limit 0;
create table int_audit__cell_caveats as
select 1 as view_key, '' as group_attribute, '' as user_group, '' as category, '' as caveat, true as can_hide limit 0;
"""
_UNSEARCHED = """int_audit__searches int_audit__slices int_audit__spikes int_audit__overtaken int_audit__shared_items
hidden_splits disparity_changes"""
_CELL_NULLS = ("input_preference_ratio", "bias_disparity", "ci_low", "ci_high", "q_value")


def cell(excess, margin=0.04, expected=0.5, users=200, shown=None, yardstick="history", **keys):
    """A row of bias_disparity. Without an excess, nobody chose the category and `shown` is its share."""
    if excess is None:
        expected, verdict, ends = 0, "introduced", (None, None)
    else:
        shown, ends = expected * (1 + excess), (max(excess - margin, -1), excess + margin)
        verdict = "calibrated" if abs(excess) + margin <= 0.1 else "inconclusive"
        if abs(excess) > max(0.1, margin):
            verdict = "amplified" if excess > 0 else "dampened"
    return {
        **_GROUP, "category": "A", "verdict": "too_few_users" if users < 30 else verdict,
        "user_count": users, "slot_count": 10 * users, "category_user_count": users, "yardstick": yardstick,
        "expected_preference_ratio": expected, "output_preference_ratio": shown,
        "excess_disparity": excess, "excess_ci_low": ends[0], "excess_ci_high": ends[1],
        "impact": users * abs(shown - expected), "drift": 0, **keys,
    }  # fmt: skip


def check(name, estimate, margin=None, outcome="raised", allowed=0.1, **columns):
    """A row of any other check. One below 0 is a flattened slope."""
    is_raised, is_down = outcome == "raised", (estimate or 0) < 0
    ends = (None, None) if margin is None else (estimate - margin, estimate + margin)
    return {
        **_GROUP, "check_name": name, "outcome": outcome, "estimate": estimate, "allowed": allowed,
        "verdict": "flattened" if is_down else outcome, "ci_low": ends[0], "ci_high": ends[1],
        "direction": ("down" if is_down else "up") if is_raised else None,
        "is_marginal": is_raised and margin is not None and abs(estimate) - margin <= 2 * allowed,
        "is_worse_than_baseline": False, "can_fail": True, **columns,
    }  # fmt: skip


class Judge:
    def __init__(self, **policy):
        self.policy, self.stored, self.count = policy, {}, 0

    def night(self, stories, measure="", is_rerun=False, **policy):
        """`stories` gives each experiment its row or rows. Returns each one's (status, gate's reason)."""
        self.connection = scratch_connection()
        self.warehouse = Warehouse(
            self.connection,
            {
                **_SERVED,
                "audit_policy": self.policy | policy,
                "audit_experiments": {"main": {"compare_to": "fair"}},
            },
        )
        self.warehouse.settings["has_comparisons"] = False  # Their rows are given.
        self.warehouse.templates.update(
            stored_state=dict,
            invocation_id=str(self.count),
            run_started_at=TODAY + timedelta(self.count),
        )
        rows = [
            {"experiment": name, **row}
            for name, own in stories.items()
            for row in (own if isinstance(own, list) else [own])
        ]
        self._give_the_run(list(stories), measure, is_rerun)
        self._give_rows(rows)
        for name in RECORDED_AT_ONCE:
            this_run = THIS_RUN[name]
            columns = ", ".join(self.warehouse.table(name).columns)
            self.stored[name] = (
                self.warehouse.table(this_run)
                .select(columns)
                .union(self.connection.table(name))
                .to_arrow_table()
            )
        self.count += 1
        statuses = dict(
            self.values(
                "experiment, min(status)",
                "int_audit__judged where algorithm is not null group by 1",
            )
        )
        return {
            name: (statuses[name], reason)
            for name, reason in self.values("experiment, reason", "gate")
        }

    def nights(self, stories, **options):
        """Each story is a list of nights, which may end early."""
        told = {name: [] for name in stories}
        for night in range(max(map(len, stories.values()))):
            tonight = {name: own[night] for name, own in stories.items() if night < len(own)}
            for name, outcome in self.night(tonight, **options).items():
                told[name].append(outcome)
        return told

    def values(self, columns, source):
        self.warehouse.build(source.split()[0])
        return self.connection.execute(f"select {columns} from {source} order by all").fetchall()

    def _give(self, name, select):
        self.connection.execute(f"create table {name} as {select}")
        self.warehouse.built.add(name)

    def _give_the_run(self, names, measure, is_rerun):
        macros, settings = self.warehouse.templates, self.warehouse.settings
        for name, rows in self.stored.items():
            self.connection.from_arrow(rows).create(name)
            self.warehouse.built.add(name)
        self.connection.execute(_UNREAD)
        self.warehouse.built |= {
            "int_audit__list_errors",
            "int_audit__left_out",
            "int_audit__algorithms",
            "int_audit__cell_caveats",
        }
        fingerprint = (
            macros["settings_fingerprint"](settings, settings["experiments"]["main"]) + measure
        )
        self.connection.register("names", pd.DataFrame({"experiment": names}))
        self._give(
            "int_audit__experiments",
            f"""select *, null::timestamp as period_start, null::timestamp as period_end, null::text as own_column,
            '{fingerprint}' as settings_fingerprint, false as is_compared from names""",
        )
        self.data = self.data if is_rerun else self.count
        run = {"format_version": 2, "interactions_fingerprint": str(self.data)}
        self.warehouse.build("stg_audit__settings")
        self._give(
            "int_audit__run",
            f"""select blank.* exclude (run_id, run_at, settings_json), settings.run_id, settings.run_at,
            settings.settings_json, null::timestamp as unannounced_since, null::text as history_elsewhere
            from ({macros["literal_rows"](macros["stored_columns"]("audit_runs"), [run])}) blank,
            stg_audit__settings settings""",
        )

    def _give_rows(self, rows):
        macros = self.warehouse.templates
        kinds = {name: kind for name, (kind, _) in macros["check_columns_and_defaults"]().items()}
        checks = macros["literal_rows"](
            kinds, [{"is_doubt_lifted": True} | r for r in rows if "check_name" in r]
        )
        # Every experiment has measured something, as a real one has.
        fair = [
            {"experiment": name, **cell(0, algorithm="fair")}
            for name in {row["experiment"] for row in rows}
        ]
        cells = pd.DataFrame([*fair, *(row for row in rows if "check_name" not in row)])
        self.connection.register("cells", cells.assign(**dict.fromkeys(_CELL_NULLS, float("nan"))))
        tolerance = self.warehouse.settings["policy"]["tolerance"]
        fair_range = f"""case yardstick when 'at_most' then null when 'at_least' then 0 else -{tolerance} - drift end
            as fair_low, case yardstick when 'at_least' then null when 'at_most' then 0 else {tolerance} + drift end
            as fair_high"""
        self._give("bias_disparity", f"select *, null::text as caveats, {fair_range} from cells")
        self._give(
            "int_audit__cohort_sizes",
            "select distinct experiment, group_attribute, user_group, null::bigint as interaction_count, "
            "false as is_of_lists from cells",
        )
        measured = [f"from check_audit__{name}" for name in _FROM_CELLS]
        for name in _FROM_CELLS:
            self.warehouse.build(f"check_audit__{name}")
        for name in _UNSEARCHED.split():
            self.connection.execute(f"create table {name} ({recorded_columns()[name]})")
            self.warehouse.built.add(name)
        self._give("int_audit__checks", " union all ".join([*measured, checks]))
