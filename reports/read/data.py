"""Chooses the rows that the report may show. Groups under min_group_size never get past here."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ...database import rows_where
from ...labels import label_key
from ...settings.checks import CHECKS
from ...sql_text import literal
from ...terms import Caller

Row = dict[str, Any]

GROUP = ("experiment", "algorithm", "group_attribute", "user_group")
CELL = (*GROUP, "category")
CONFIRMED = ("new", "worsened", "persisting")
SYSTEM_CHECKS = [name for name, check in CHECKS.items() if check.is_of_the_system]
# This one is measured and told as a caveat is, but the fault is the system's.
FAULTS = [*SYSTEM_CHECKS, "top_slots"]
SEARCH_CHECKS = [name for name, check in CHECKS.items() if check.model == "searches"]
_OF_THE_MIX = ("taste_slope", "moved_share")
_MOST_GAPS = 5000
FLAGGED = ("amplified", "dampened", "introduced")
BOUNDS = ("at_least", "at_most")


@dataclass(frozen=True)
class Marts:
    """The published tables."""

    relation: Callable[[str], DuckDBPyRelation]

    @classmethod
    def of(cls, connection: DuckDBPyConnection) -> "Marts":
        return cls(connection.table)

    def __getitem__(self, name: str) -> DuckDBPyRelation:
        return self.relation(name)

    def is_passed(self) -> bool:
        return not len(self["gate"].filter("not is_passed"))


def fetch(relation: DuckDBPyRelation) -> list[Row]:
    names = relation.columns
    return [dict(zip(names, values, strict=True)) for values in relation.order("all").fetchall()]


def first(relation: DuckDBPyRelation, order: str, count: int) -> list[Row]:
    """Ties go by the names of the cell."""
    names = relation.columns
    ordered = relation.order(", ".join([order, *(name for name in CELL if name in names)])).limit(
        count
    )
    return [dict(zip(names, values, strict=True)) for values in ordered.fetchall()]


def labelled(relation: DuckDBPyRelation, labels: dict[str, str]) -> DuckDBPyRelation:
    """The rows that have these labels, in whichever spelling."""
    for column, label in labels.items():
        known = relation.select(column).distinct().fetchall()
        same = [literal(own) for (own,) in known if label_key(own) == label_key(label)]
        relation = relation.filter(f"{column} in ({', '.join(same) or 'null'})")
    return relation


def cell_of(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in CELL)


def system_of(row: Row) -> tuple[str, str]:
    return row["experiment"], row["algorithm"]


def group_of(row: Row) -> tuple[str, str]:
    return row["group_attribute"], row["user_group"]


def moved(row: Row) -> float:
    """The share of the lists, less the share that was expected."""
    return (row["output_preference_ratio"] or 0) - (row["expected_preference_ratio"] or 0)


def is_measured(finding: Row) -> bool:
    return finding["verdict"] not in (None, "too_few_users")


def distinct(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


# Rounded, so that rows that tie on paper do so here.
BY_IMPACT = "round(impact, 6) desc"


def impact(row: Row) -> float:
    return round(row["impact"] or 0, 6)


@dataclass(frozen=True)
class Audit:
    marts: Marts
    run: Row
    settings: dict[str, Any]
    findings: list[Row]
    problems: list[Row]
    caveats: list[Row]
    stories: list[Row]
    failures: list[Row]
    """The rows of `gate` that did not pass."""
    checks: list[Row]
    caller: Caller
    """Whose terms advice is given in."""

    @classmethod
    def read(cls, marts: Marts, caller: Caller = "project") -> "Audit":
        [run] = fetch(marts["audit_runs"].order("run_at desc").limit(1))
        findings = sorted(fetch(marts["findings"]), key=impact, reverse=True)
        problems = fetch(marts["input_problems"].select("* exclude (examples)"))
        caveats = fetch(marts["caveats"].select("* exclude (examples)"))
        stories = sorted(fetch(marts["stories"]), key=lambda row: row["rank"])
        failures = fetch(marts["gate"].filter("not is_passed"))
        checks = fetch(marts["checks"])
        for row in checks:
            is_in_date = row["accepted_until"] and row["accepted_until"] >= run["run_at"]
            row["has_outgrown_acceptance"] = bool(is_in_date) and not row["is_accepted"]
        return cls(
            marts,
            run,
            json.loads(run["settings_json"]),
            findings,
            problems,
            caveats,
            stories,
            failures,
            checks,
            caller,
        )

    @cached_property
    def clock_time(self) -> datetime:
        """What the machine's clock said. A run is never dated before the last one."""
        behind = (row["problem_count"] for row in self.problems if row["problem"] == "clock_behind")
        return self.run["run_at"] - timedelta(minutes=sum(behind))

    @cached_property
    def has_history(self) -> bool:
        return len(self.marts["audit_runs"]) > 1

    @cached_property
    def is_nothing_judged(self) -> bool:
        return not len(self.marts["bias_disparity"].filter("verdict != 'too_few_users'").limit(1))

    @cached_property
    def is_passed(self) -> bool:
        return self.marts.is_passed()

    @cached_property
    def is_baseline(self) -> bool:
        return not len(self.marts["gate"].filter("not is_baseline"))

    @property
    def policy(self) -> dict[str, Any]:
        return self.settings["policy"]

    def yardstick(self, experiment: str) -> str:
        """history, catalog or target."""
        return self.settings["experiments"][experiment].get("yardstick", "history")

    @property
    def is_about_tastes(self) -> bool:
        return all(self.yardstick(name) == "history" for name in self.settings["experiments"])

    def has_closed_categories(self, experiment: str) -> bool:
        return any(
            (row["experiment"], row["problem"]) == (experiment, "choice_unavailable")
            for row in self.problems
        )

    def has_heavy_users(self, experiment: str) -> bool:
        return self.settings["experiments"][experiment].get("user_weight") != "equal" and any(
            (row["experiment"], row["problem"]) == (experiment, "heavy_user")
            for row in self.problems
        )

    def is_beside_the_point(self, row: Row) -> bool:
        """A gate on regressions asks about the candidates, and not about what is live."""
        baseline = self.settings["experiments"][row["experiment"]].get("compare_to") or ""
        is_live = row["algorithm"].lower() == baseline.lower()
        return self.policy["fail_on"] == "regression" and is_live and not row.get("gate_reason")

    def has_bounds(self, experiment: str) -> bool:
        targets = self.settings["experiments"][experiment].get("against")
        return isinstance(targets, dict) and any(isinstance(t, dict) for t in targets.values())

    def rows(self, table: str, experiment: str, **values: object) -> list[Row]:
        return self._large_enough(rows_where(self.marts[table], experiment=experiment, **values))

    def relation(self, table: str, experiment: str, **values: object) -> DuckDBPyRelation:
        """The same rows unfetched, for tables that can be very large."""
        return self._shown(rows_where(self.marts[table], experiment=experiment, **values))

    def everyones_cells(self, experiment: str) -> DuckDBPyRelation:
        """Also those that few users met, so only totals of these may be shown."""
        return rows_where(
            self.marts["bias_disparity"], experiment=experiment, group_attribute="all"
        )

    def history(self, cell: Row) -> list[Row]:
        """The cell in each run, this one included, whichever way that run spelt its labels."""
        keys = {name: cell[name] for name in CELL[1:]}
        runs = labelled(
            rows_where(self.marts["audit_history"], experiment=cell["experiment"]), keys
        )
        labels = {name: cell[name] for name in CELL}
        # Two trained algorithms can differ in case alone, so a run's exact spelling wins.
        rows = sorted(self._large_enough(runs), key=lambda row: cell_of(row) == cell_of(cell))
        by_run = {row["run_id"]: row | labels for row in rows}
        # Runs under other weights or categories measured something else.
        [latest] = fetch(
            self._this_history(experiment=cell["experiment"])
            .select("settings_fingerprint")
            .limit(1)
        )
        measure = latest["settings_fingerprint"][32:]
        return [row for row in by_run.values() if row["settings_fingerprint"][32:] == measure]

    def _this_history(self, **values: object) -> DuckDBPyRelation:
        return rows_where(self.marts["audit_history"], run_id=self.run["run_id"], **values)

    def _large_enough(self, relation: DuckDBPyRelation) -> list[Row]:
        return fetch(self._shown(relation))

    def _shown(self, relation: DuckDBPyRelation) -> DuckDBPyRelation:
        sizes = {"user_count", "other_user_count", "baseline_user_count", "category_user_count"}
        tests = [
            f"{size} >= {self.policy['min_group_size']}" for size in sizes & {*relation.columns}
        ]
        return relation.filter(" and ".join(tests)) if tests else relation

    def swept_experiments(self) -> list[str]:
        """Where more than three draw samples, the page gives them one figure, and not a section each."""
        names = [
            name
            for name, own in self.settings["experiments"].items()
            if own.get("sample", {}).get("shares")
        ]
        is_sweep = (
            len(names) > 3
            and len(self.marts["group_size_effects"].select("experiment").distinct()) == 1
        )
        return [
            name
            for name in names
            if is_sweep and "feedback" not in self.settings["experiments"][name]
        ]

    def periods(self) -> list[Row]:
        """The window of each experiment that has one."""
        windowed = self._this_history().filter("period_end is not null")
        return fetch(windowed.select("experiment, period_start, period_end").distinct())

    def algorithms(self, experiment: str) -> list[str]:
        """Also those with too few users to show."""
        cells = rows_where(self.marts["bias_disparity"], experiment=experiment)
        return [row["algorithm"] for row in fetch(cells.select("algorithm").distinct())]

    @cached_property
    def _of_lists(self) -> list[tuple[str, str]]:
        cohorts = self.marts["cohorts"].filter("is_of_lists")
        return cohorts.select("experiment, group_attribute").distinct().fetchall()

    def list_attributes(self, experiment: str) -> set[str]:
        """Those that group lists, and not only users."""
        return {name for own, name in self._of_lists if own == experiment}

    def cell(self, row: Row, table: str = "bias_disparity", **changes: str) -> Row | None:
        return next(iter(self.rows(table, **{key: row[key] for key in CELL} | changes)), None)

    def is_of_lists(self, row: Row) -> bool:
        named = self.list_attributes(row["experiment"])
        return bool(row.get("is_of_lists")) or row["group_attribute"] in named

    def hidden_group_count(self, experiment: str) -> int:
        groups = rows_where(self.marts["cohorts"], experiment=experiment)
        return len(groups.filter(f"user_count < {self.policy['min_group_size']}"))

    def open_findings(self) -> list[Row]:
        """Those that this run confirms, largest first."""
        return [
            row
            for row in self.findings
            if row["status"] in CONFIRMED and row["verdict"] != "too_few_users"
        ]

    def is_no_regression(self, story: Row) -> bool:
        """A gate on regressions does not count the baseline's problems, nor those that both arms have."""
        is_compared = self.settings["experiments"][story["experiment"]].get("compare_to")
        is_gate = self.policy["fail_on"] == "regression" and bool(is_compared)
        return is_gate and not (story["is_worse_than_baseline"] or story["is_breach"])

    @cached_property
    def open_stories(self) -> list[Row]:
        """Those that count. The worst comes first."""
        return [
            row
            for row in self.stories
            if row["state"] == "open" and not (row["is_accepted"] or self.is_no_regression(row))
        ]

    @cached_property
    def pushing_systems(self) -> set[tuple[str, str]]:
        return set(map(system_of, self.open_stories))

    @cached_property
    def _breaches_by_system(self) -> set[tuple[tuple[str, str], bool]]:
        """Each system with a problem that is not resolved, and whether that fails."""
        return {(system_of(r), r["is_breach"]) for r in self.stories if r["state"] != "resolved"}

    def is_told_by_a_story(self, check: Row) -> bool:
        """The searches find parts of problems, and many small moves add nothing to a large one that fails."""
        is_search, known = check["check_name"] in SEARCH_CHECKS, self._breaches_by_system
        if (system_of(check), True) in known:
            return is_search or check["check_name"] == "moved_share"
        return is_search and not check["gate_reason"] and (system_of(check), False) in known

    @cached_property
    def findings_by_story(self) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = defaultdict(list)
        for row in self.findings:
            found[row["story_id"]].append(row)
        return found

    @cached_property
    def open_faults(self) -> list[Row]:
        """The problems that are of no category. A push to one moves the slope and the moved share too."""
        rows = {
            (*system_of(row), row["check_name"]): row
            for row in self.measured_checks()
            if row["status"] in CONFIRMED
            and not (
                row["is_accepted"] or self.is_beside_the_point(row) or self.is_told_by_a_story(row)
            )
            and not (row["check_name"] in _OF_THE_MIX and system_of(row) in self.pushing_systems)
        }
        return list(rows.values())

    @property
    def problem_count(self) -> int:
        return len(self.open_stories) + len(self.open_faults)

    @cached_property
    def has_several_systems(self) -> bool:
        names = self.settings["experiments"]
        return len(names) > 1 or sum(len(self.algorithms(own)) for own in names) > 1

    def measured_checks(self) -> list[Row]:
        """Those about the system, and not about the data."""
        return [row for row in self.checks if row["check_name"] in SYSTEM_CHECKS]

    def raised_checks(self) -> list[Row]:
        """Breaches first, and then the clearest. That random lists miss every taste is no news."""
        kinds = self.settings["algorithms"]
        return sorted(
            (row for row in self.measured_checks() if row["status"] in (*CONFIRMED, "pending")),
            key=lambda row: (
                not row["gate_reason"],
                row["is_accepted"],
                row["check_name"] == "relevance_gap",  # A loss against the baseline says more.
                kinds.get(row["algorithm"], {}).get("type") == "random",
                -round(row["distance_low"] or 0, 9),
            ),
        )

    @cached_property
    def repairs(self) -> list[Row]:
        """Everyone's row for each."""
        has_any = any(own["method"] == "auto" for own in self.settings["rerankers"].values())
        return fetch(rows_where(self.marts["repairs"], group_attribute="all")) if has_any else []

    def repair(self, experiment: str, algorithm: str) -> Row | None:
        """Everyone's row of `repairs`, if the algorithm is one."""
        own = (
            r for r in self.repairs if (r["experiment"], r["algorithm"]) == (experiment, algorithm)
        )
        return next(own, None)

    def has_doubtful_input(self, experiment: str) -> bool:
        """Whether its logs are too old, or an input shrank."""
        return any(row["problem"] == "input_shrank" for row in self.problems) or any(
            row["experiment"] == experiment and row["is_too_old"] for row in self.failures
        )

    @cached_property
    def regressions(self) -> list[Row]:
        """The cells that are worse than under the baseline, breaches and then the largest first."""
        rows = [
            row
            for name, experiment in self.settings["experiments"].items()
            if experiment.get("compare_to")
            for row in self.rows("algorithm_comparisons", name, verdict="worse")
        ]
        return sorted(rows, key=lambda row: (not row["is_breach"], -impact(row)))

    def everyones_fits(self) -> DuckDBPyRelation:
        return self._shown(rows_where(self.marts["taste_fit"], group_attribute="all"))

    @cached_property
    def excused_cells(self) -> list[Row]:
        """Those that only the drift keeps from counting, largest first."""
        cells = self.marts["bias_disparity"].filter(
            "is_excused_by_drift or verdict = 'within_drift'"
        )
        rows = first(cells, f"is_excused_by_drift desc, {BY_IMPACT}", _MOST_GAPS)
        still_open = {(*system_of(row), row["category"]) for row in self.open_findings()}
        return [
            row
            for row in rows
            if (*system_of(row), row["category"]) not in still_open
            and not self.is_beside_the_point(row)
        ]

    @cached_property
    def excused_slopes(self) -> list[Row]:
        fits = self.marts["taste_fit"].filter("slope_verdict = 'within_drift'")
        still_open = [row for row in self.raised_checks() if row["check_name"] == "taste_slope"]
        return [
            row
            for row in first(fits, "user_count desc", _MOST_GAPS)
            if not any(all(row[key] == own[key] for key in GROUP) for own in still_open)
            and not self.is_beside_the_point(row)
        ]

    @cached_property
    def drifting_experiments(self) -> set[str]:
        """Those in which drift was allowed for."""
        fits = self.marts["taste_fit"].filter("no_drift_reason is null")
        return {row["experiment"] for row in fetch(fits.select("experiment").distinct())}

    def has_large_groups(self, experiment: str) -> bool:
        cells = rows_where(self.marts["bias_disparity"], experiment=experiment)
        return bool(len(cells.filter("group_attribute != 'all' and verdict != 'too_few_users'")))

    def clear_gaps(self, experiment: str) -> list[Row]:
        """Those beyond chance and the tolerance, by how many users they move how far."""
        if not self.has_large_groups(experiment):
            return []  # Without waiting for the table of gaps.
        flags = dict.fromkeys(("has_enough_users", "is_beyond_chance", "is_beyond_tolerance"), True)
        return first(self.relation("disparity_gaps", experiment, **flags), BY_IMPACT, _MOST_GAPS)
