"""Where a repair aims: inside what the audit allows, by enough for other users and a retrained model to pass too."""

from dataclasses import dataclass

import numpy as np

from ...reports.read.data import Row, group_of
from .trials import Trial

_FREE = -np.inf, -np.inf, np.inf, np.inf, 1.0
# How far an aim stays from where the audit would fail: in margins of the interval, and as a share of that distance.
_AIM, _DEAR_AIM, _CLOSE_CALL = (1.6, 0.3), (0.9, 0.2), (0.4, 0.06)


@dataclass(frozen=True)
class Band:
    """Each end has an aim, and a looser one for where the first is dear. Without an end, both are infinite."""

    low: np.ndarray
    dear_low: np.ndarray
    high: np.ndarray
    dear_high: np.ndarray
    margin: np.ndarray

    @classmethod
    def of(cls, ends: np.ndarray) -> "Band":
        return cls(*np.moveaxis(ends, -1, 0))


@dataclass(frozen=True)
class Aims:
    shares: Band
    """Groups by categories: the share shown, less the share expected."""
    top_shares: Band
    slopes: Band
    """Groups by one column."""
    is_banned: np.ndarray
    """For each category, whether it has a ceiling of 0."""


@dataclass(frozen=True)
class _Cell:
    """In shares of the slots."""

    row: Row
    least: float
    """The smallest move that can be a finding."""
    slack: float
    """A move too small for a finding is let be, but not in so many categories that it adds up."""

    @property
    def margin(self) -> float:
        row, expected = self.row, self.row["expected_preference_ratio"]
        # Where little is shown yet, the interval says little of what it will be. Slots are then taken as independent.
        independent = 2 * np.sqrt(max(expected * (1 - expected), 1e-6) / row["slot_count"])
        if row["output_preference_ratio"] <= expected / 2 or row["excess_ci_low"] is None:
            return independent
        relative = 1 - (1 + row["excess_ci_low"]) / (1 + row["excess_disparity"])
        return max(independent / 2, expected * relative)

    @property
    def is_bound(self) -> bool:
        return self.row["yardstick"] in ("at_least", "at_most")

    def fair(self, end: str) -> float:
        return abs(self.row[f"fair_{end}"]) * self.row["expected_preference_ratio"]

    def failing(self, end: str) -> float:
        return max(self.fair(end) + self.margin, self.least)

    def band(self, caution: float) -> tuple[float, ...]:
        ends: list[float] = []
        for end, sign in (("low", -1), ("high", 1)):
            if self.row[f"fair_{end}"] is None:
                room = np.inf, np.inf
            elif self.is_bound:  # It is met once the whole interval is inside.
                room = -(0.8 + caution) * self.margin, -(0.2 + caution) * self.margin
            else:
                most = self.least if caution < 1 else self.slack
                room = _room(max(self.fair(end), most), self.failing(end), self.margin, caution)
            ends += [sign * own for own in room]
        return *ends, self.margin


def aims_of(
    trial: Trial,
    groups: list[tuple[str, str]],
    categories: list[str],
    splits: set[tuple[str, str]],
    is_strict: bool,
) -> Aims:
    """From the ranges and intervals of an audit. Strict aims are for a second try.

    A slice is slower to fail than a named group, so it has an aim only in `splits`, by attribute and category.
    """
    rows, columns = ({key: place for place, key in enumerate(own)} for own in (groups, categories))
    shares, top_shares = np.tile(_FREE, (2, len(groups), len(categories), 1))
    slopes, is_banned = np.tile(_FREE, (len(groups), 1, 1)), np.zeros(len(categories), bool)
    accepted, caution = _accepted(trial), 1.4 if is_strict else 1.0

    for cell in _cells(trial):
        group, category = group_of(cell.row), cell.row["category"]
        if group not in rows or category not in columns:
            continue
        if cell.row["is_slice"] and (group[0], category) not in splits:
            continue
        place, is_target = (rows[group], columns[category]), cell.row["is_target"]
        if is_target and not cell.row["expected_preference_ratio"]:
            is_banned[place[1]] |= place[0] == 0 and cell.row["yardstick"] != "at_least"
            continue
        shares[place] = cell.band(caution)
        if not (is_target or cell.row["is_slice"] or ("top_slots", None, None, None) in accepted):
            top_shares[place] = cell.band(caution * 0.7)

    tolerance = trial.warehouse.settings["policy"]["tolerance"]
    for fit in trial.rows("taste_fit", "slope_verdict != 'too_few_users'"):
        if (group := group_of(fit)) in rows and ("taste_slope", *group, None) not in accepted:
            margin, start = fit["slope_ci_high"] - fit["taste_slope"], fit["fair_slope"]
            near, far = _room(tolerance, tolerance + margin, margin, caution)
            slopes[rows[group]] = start - near, start - far, 1 + near, 1 + far, margin
    return Aims(Band.of(shares), Band.of(top_shares), Band.of(slopes), is_banned)


def close_calls(trial: Trial) -> list[Row]:
    """The cells that pass so narrowly that retraining the model could fail them."""
    rows = []
    for cell in _cells(trial):
        move = cell.row["output_preference_ratio"] - cell.row["expected_preference_ratio"]
        if not (cell.row["is_slice"] or cell.is_bound):
            failing = cell.failing("high" if move > 0 else "low")
            rows += [cell.row] * bool(abs(move) > _short_of(failing, cell.margin, _CLOSE_CALL, 1))
    return rows


def _accepted(trial: Trial) -> set[tuple]:
    rows = trial.query("accepted_results").to_pylist()
    return {(row["check_name"], *group_of(row), row["category"]) for row in rows}


def _cells(trial: Trial) -> list[_Cell]:
    """Those that could fail. What has been accepted is left alone."""
    policy, accepted = trial.warehouse.settings["policy"], _accepted(trial)
    rows = trial.query("cells_to_repair").to_pylist()
    mean_share = np.mean([row["expected_preference_ratio"] for row in rows] or [0])
    return [
        _Cell(row, row["least_change"], min(row["least_change"], policy["tolerance"] * mean_share))
        for row in rows
        if ("disparity", *group_of(row), row["category"]) not in accepted
        and ("hidden_split", row["group_attribute"], "all", None) not in accepted
    ]


def _room(fair: float, failing: float, margin: float, caution: float) -> tuple[float, float]:
    """How far a figure may be off, and how far if that is dear."""
    near = min(_short_of(failing, margin, _AIM, caution), (1 - _AIM[1] * caution) * fair)
    return near, max(near, _short_of(failing, margin, _DEAR_AIM, caution))


def _short_of(failing: float, margin: float, gap: tuple[float, float], caution: float) -> float:
    return max(failing - caution * max(gap[0] * margin, gap[1] * failing), 0)
