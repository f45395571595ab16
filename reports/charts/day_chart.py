"""Lays out a cell's excess by day, for the template that draws it as SVG."""

from dataclasses import dataclass
from datetime import date

from ..read.data import BOUNDS, CELL, Audit, Row

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 390, 10, 120


@dataclass(frozen=True)
class DayChart:
    days: list[Row]
    """Those with enough users, in order."""
    tolerance: float
    step: Row | None

    @classmethod
    def of(cls, audit: Audit, cell: Row) -> "DayChart | None":
        keys = {key: cell[key] for key in CELL}
        rows = audit.rows("disparity_by_day", **keys)
        days = [row for row in rows if row["excess_ci_low"] is not None]
        if len(days) < 2:
            return None
        step = next(iter(audit.rows("disparity_changes", **keys)), None)
        is_bound = any(row["yardstick"] in BOUNDS for row in audit.rows("bias_disparity", **keys))
        tolerance = 0 if is_bound else audit.policy["tolerance"]
        return cls(sorted(days, key=lambda row: row["day"]), tolerance, step)

    @property
    def low(self) -> float:
        return min(-self.tolerance, *(row["excess_ci_low"] for row in self.days))

    @property
    def high(self) -> float:
        return max(self.tolerance, *(row["excess_ci_high"] for row in self.days))

    @property
    def ticks(self) -> list[float]:
        """0, and each end that is far enough from it to be read."""
        return [0, *(end for end in (self.low, self.high) if abs(self.y(end) - self.y(0)) > 13)]

    def x(self, day: date, shift: float = 0) -> float:
        first, last = self.days[0]["day"], self.days[-1]["day"]
        share = ((day - first).days + 0.5 + shift) / ((last - first).days + 1)
        return round(_LEFT + (_RIGHT - _LEFT) * min(max(share, 0), 1), 1)

    def y(self, excess: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (excess - self.low) / (self.high - self.low), 1)
