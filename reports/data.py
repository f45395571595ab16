"""Chooses the rows that the report may show. Groups under min_group_size never get past here."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation, FunctionExpression

from ..database import rows_where

Row = dict[str, Any]
Marts = Mapping[str, DuckDBPyRelation]

CELL = ("experiment", "algorithm", "group_attribute", "user_group", "category")
CONFIRMED = ("new", "worsened", "persisting")
FLAGGED = ("amplified", "dampened", "introduced")


def fetch(relation: DuckDBPyRelation) -> list[Row]:
    return relation.order("all").to_arrow_table().to_pylist()


def cell_of(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in CELL)


def group_of(row: Row) -> tuple[str, str]:
    return row["group_attribute"], row["user_group"]


def distinct(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def users_moved(cell: Row) -> float:
    """Orders cells as `findings.impact` does."""
    return cell["user_count"] * abs(
        cell["output_preference_ratio"] - cell["expected_preference_ratio"]
    )


def _retells(finding: Row, other: Row) -> bool:
    if finding["experiment"] != other["experiment"]:
        return False
    shared = [finding[name] == other[name] for name in ("algorithm", "category")]
    if group_of(finding) == group_of(other):
        return any(shared)
    # A group that fares about as everyone does adds nothing to everyone's finding.
    own, everyones = finding["excess_disparity"], other["excess_disparity"]
    is_alike = bool(own and everyones and 0 < own / everyones < 1.25)
    return all(shared) and other["group_attribute"] == "all" and is_alike


@dataclass(frozen=True)
class Audit:
    marts: Marts
    run: Row
    settings: dict[str, Any]
    findings: list[Row]
    problems: list[Row]

    @classmethod
    def read(cls, marts: Marts) -> "Audit":
        [run] = fetch(marts["this_run"])
        findings = sorted(fetch(marts["findings"]), key=lambda row: -(row["impact"] or 0))
        problems = fetch(marts["input_problems"].select("* exclude (examples)"))
        return cls(marts, run, json.loads(run["settings_json"]), findings, problems)

    @property
    def policy(self) -> dict[str, Any]:
        return self.settings["policy"]

    def rows(self, table: str, experiment: str, **values: object) -> list[Row]:
        return self._large_enough(rows_where(self.marts[table], experiment=experiment, **values))

    def history(self, cell: Row) -> list[Row]:
        """The cell in each run, this one included, whichever way that run spelt its labels."""
        runs = self.marts["audit_history"]
        for name in CELL:
            stored, own = ColumnExpression(name), ConstantExpression(cell[name])
            if name in ("algorithm", "user_group", "category"):
                stored, own = FunctionExpression("lower", stored), FunctionExpression("lower", own)
            runs = runs.filter(stored == own)
        labels = {name: cell[name] for name in CELL}
        # Two trained algorithms can differ in case alone, so a run's exact spelling wins.
        rows = sorted(self._large_enough(runs), key=lambda row: cell_of(row) == cell_of(cell))
        by_run = {row["run_id"]: row | labels for row in rows}
        return [*by_run.values(), *self.rows("this_history", **labels)]

    def _large_enough(self, relation: DuckDBPyRelation) -> list[Row]:
        for size in {"user_count", "other_user_count", "category_user_count"} & {*relation.columns}:
            relation = relation.filter(f"{size} >= {self.policy['min_group_size']}")
        return fetch(relation)

    def periods(self) -> list[Row]:
        """The window of each experiment that has one."""
        windowed = self.marts["this_history"].filter("period_end is not null")
        return fetch(windowed.select("experiment, period_start, period_end").distinct())

    def algorithms(self, experiment: str) -> list[str]:
        """Also those with too few users to show."""
        cells = rows_where(self.marts["bias_disparity"], experiment=experiment)
        return [row["algorithm"] for row in fetch(cells.select("algorithm").distinct())]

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

    def headlines(self, count: int = 5) -> list[Row]:
        """Breaches first, then the largest findings, less those that retell one already chosen."""

        def priority(row: Row) -> tuple[bool, ...]:
            # Random lists are a yardstick: that they miss everyone's taste is no news.
            kind = self.settings["algorithms"].get(row["algorithm"], {}).get("type")
            return not row["is_breach"], row["is_accepted"], kind == "random"

        chosen: list[Row] = []
        for row in sorted(self.open_findings(), key=priority):
            if len(chosen) < count and not any(_retells(row, other) for other in chosen):
                chosen.append(row)
        return chosen
