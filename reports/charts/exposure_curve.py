"""Lays out exposure against demand over very many categories, for the template that draws it as SVG."""

from dataclasses import dataclass

from ..read.data import Audit, Row, fetch
from ..summary import yardsticks
from ..text.tables import Table, table

# With more, most categories are too small to be findings.
_MANY_CATEGORIES, _MOST_LINES, _STEPS = 200, 4, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 380, 10, 230
_COLUMNS = "algorithm unshown_category_count unshown_category_chance unshown_demand_share unshown_demand_chance"


@dataclass(frozen=True)
class ExposureCurve:
    experiment: str
    demand: str
    category_count: int
    totals: list[Row]
    lines: dict[str, list[tuple[float, float]]]
    """For each algorithm, shares of the demand, each with the share of the slots that it gets."""

    @classmethod
    def of(cls, audit: Audit, experiment: str) -> "ExposureCurve | None":
        cells = audit.everyones_cells(experiment)
        count = len(cells.select("category").distinct())
        if count < _MANY_CATEGORIES or audit.yardstick(experiment) == "target":
            return None
        totals = yardsticks.totals(audit, experiment)
        totals.sort(key=lambda row: -round(row["unshown_demand_share"], 9))
        order = "partition by algorithm order by excess_disparity nulls last, category"
        sums = cells.select(
            f"""algorithm,
            sum(expected_sum) over ({order}) / sum(expected_sum) over (partition by algorithm) as x,
            sum(shown_sum) over ({order}) / sum(shown_sum) over (partition by algorithm) as y"""
        )
        steps = sums.aggregate(
            "algorithm, max(x) as x, max(y) as y", f"algorithm, ceil({_STEPS} * x), y = 0"
        )
        lines: dict[str, list[tuple[float, float]]] = {
            row["algorithm"]: [(0, 0)] for row in totals[:_MOST_LINES]
        }
        for row in fetch(steps):
            lines.get(row["algorithm"], []).append((row["x"], row["y"]))
        demand = yardsticks.demand(audit, experiment)
        return cls(experiment, demand, count, totals, lines) if totals else None

    @property
    def table(self) -> Table:
        return table("exposure", self.totals, _COLUMNS)

    def x(self, share: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * share, 1)

    def y(self, share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)
