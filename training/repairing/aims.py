"""Where a repair aims: inside what the audit allows, by enough for other users and a retrained model to pass too."""

from dataclasses import dataclass

import numpy as np

from ...reports.read.data import Row
from .trials import Trial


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


_FREE = -np.inf, -np.inf, np.inf, np.inf, 1.0


def aims_of(
    trial: Trial, groups: list[tuple[str, str]], categories: list[str], is_strict: bool
) -> Aims:
    """From the ranges and intervals of an audit. Strict aims are for a second try."""
    policy = trial.warehouse.settings["policy"]
    rows, columns = (
        {key: place for place, key in enumerate(keys)} for keys in (groups, categories)
    )
    shares, top_shares = np.tile(_FREE, (2, len(groups), len(categories), 1))
    slopes, is_banned = np.tile(_FREE, (len(groups), 1, 1)), np.zeros(len(categories), bool)
    accepted = {
        (row["check_name"], row["group_attribute"], row["user_group"], row["category"])
        for row in trial.rows("int_audit__judged", "is_accepted and outcome = 'raised'")
    }
    cells = trial.rows("bias_disparity", f"user_count >= {policy['min_group_size']}")
    mean_share = np.mean([cell["expected_preference_ratio"] for cell in cells] or [0])

    for cell in cells:
        group = cell["group_attribute"], cell["user_group"]
        if group not in rows or cell["category"] not in columns:
            continue
        place = rows[group], columns[cell["category"]]
        is_target = cell["yardstick"] not in ("history", "catalog")
        if is_target and cell["yardstick"] != "at_least" and not cell["expected_sum"]:
            is_banned[place[1]] |= group == groups[0]
        elif (
            cell["verdict"] != "too_few_users"
            and ("disparity", *group, cell["category"]) not in accepted
        ):
            least = 0 if is_target else policy["min_share_change"]
            # A move too small for a finding is let be, but not in so many categories that it adds up.
            slack = min(least, policy["tolerance"] * mean_share)
            shares[place] = _of_cell(cell, least, slack, 1.0 if is_strict else 0.0)
            if not is_target and ("top_slots", None, None, None) not in accepted:
                top_shares[place] = _of_cell(cell, least, least, 0.0 if is_strict else -1.0)

    for fit in trial.rows("taste_fit", "slope_verdict != 'too_few_users'"):
        group = fit["group_attribute"], fit["user_group"]
        if group in rows and ("taste_slope", *group, None) not in accepted:
            margin, tolerance = fit["slope_ci_high"] - fit["taste_slope"], policy["tolerance"]
            near, far = _room(tolerance, tolerance + margin, margin, 1.0 if is_strict else 0.0)
            start = fit["fair_slope"]
            slopes[rows[group]] = start - near, start - far, 1 + near, 1 + far, margin
    return Aims(Band.of(shares), Band.of(top_shares), Band.of(slopes), is_banned)


def _of_cell(cell: Row, least: float, slack: float, caution: float) -> tuple[float, ...]:
    expected = cell["expected_preference_ratio"]
    # Where little is shown yet, the interval says little of what it will be. Slots are then taken as independent.
    margin = 2 * np.sqrt(max(expected * (1 - expected), 1e-6) / cell["slot_count"])
    if cell["output_preference_ratio"] > expected / 2 and cell["excess_ci_low"] is not None:
        margin = max(
            margin / 2,
            expected * (1 - (1 + cell["excess_ci_low"]) / (1 + cell["excess_disparity"])),
        )

    def room(fair: float | None) -> tuple[float, float]:
        if fair is None:
            return np.inf, np.inf
        if cell["yardstick"] in (
            "at_least",
            "at_most",
        ):  # It is met once the whole interval is inside.
            return -(1.5 + caution) * margin, -(0.25 + caution) * margin
        fair = abs(fair) * expected
        return _room(max(fair, slack), max(fair + margin, least), margin, caution)

    (near_low, far_low), (near_high, far_high) = room(cell["fair_low"]), room(cell["fair_high"])
    return -near_low, -far_low, near_high, far_high, margin


def _room(fair: float, failing: float, margin: float, caution: float) -> tuple[float, float]:
    """How far a figure may be off, and how far if that is dear. The audit fails it from `failing` on."""
    near = np.clip(failing - (1.5 + caution / 2) * margin, 0, (0.7 - 0.3 * caution) * fair)
    far = min(failing - (0.7 + caution / 2) * margin, (0.85 - 0.2 * caution) * failing)
    return near, max(near, far)
