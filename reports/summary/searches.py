"""Where and since when: the hidden splits and the changes, in words."""

import yaml

from ...settings.checks import CLEARLY_MORE
from ..read.data import CELL, GROUP, Audit, Row, distinct, fetch
from ..text import terms, wording
from ..text.wording import change, name
from . import checks
from .lines import Line

_MOST_TOLD = 3


def splits(audit: Audit) -> list[Row]:
    """Those that fail the audit come first, and then the worst."""
    rows = fetch(audit.marts["hidden_splits"])
    failing = _failing(audit, "hidden_split")
    return sorted(rows, key=lambda row: (_split_key(row) not in failing, row["rank"]))


def steps(audit: Audit) -> list[Row]:
    """Those that fail the audit come first. Everyone leads, unless a group's step is clearly larger."""
    rows = fetch(audit.marts["disparity_changes"])
    failing = _failing(audit, "recent_change")
    return sorted(
        rows,
        key=lambda row: (
            not (row["is_diluted"] and _key(row) in failing),
            -round(
                row["moved_share"] * (CLEARLY_MORE if row["group_attribute"] == "all" else 1), 6
            ),
            row["excess_after"] < row["excess_before"],
        ),
    )


def leading_steps(audit: Audit) -> list[list[Row]]:
    """The cells of one algorithm that stepped within a day of each other are one change."""
    changes: list[list[Row]] = []
    for row in steps(audit):
        same = (
            rows
            for rows in changes
            if _key(rows[0])[:2] == _key(row)[:2]
            and abs((rows[0]["first_day"] - row["first_day"]).days) <= 1
        )
        if rows := next(same, None):
            rows.append(row)
        elif len(changes) < _MOST_TOLD:
            changes.append([row])
    return changes


def split_lines(audit: Audit) -> list[Line]:
    """One for each algorithm and attribute, told by its worst slice."""
    leads: dict[tuple, Row] = {}
    for row in splits(audit):
        leads.setdefault(_split_key(row), row)
    lines = [_split_line(audit, row) for row in list(leads.values())[:_MOST_TOLD]]
    if len(leads) > _MOST_TOLD:
        lines.append(
            Line(f"The table hidden_splits has {len(leads) - _MOST_TOLD:,} more like these.")
        )
    return lines


def _split_line(audit: Audit, row: Row) -> Line:
    attribute = row["group_attribute"]
    steps = [terms.add_group(audit, row["experiment"], [attribute])]
    if row["bands"]:
        steps.append(
            terms.setting(audit, "inputs", {"users": {"bands": yaml.safe_load(row["bands"])}})
        )
    is_searching_users = audit.settings["experiments"][row["experiment"]].get("search_groups")
    may_be_an_outcome = not (
        "+" in attribute or attribute in audit.settings["attributes"] or is_searching_users
    )
    cell = {**row, "verdict": None}
    return Line(
        f"With {wording.group(row)}, {wording.category(audit, row)} is {wording.shown(row)} of what "
        f"{wording.system(audit, row)} shows, {wording.beside(audit, cell).replace('what they', 'what those users')}.",
        f"{wording.size(row)} The named groups do not show it."
        + _status(audit, "hidden_split", _split_key(row)),
        anchor="where",
        step=f"To audit it, {', and '.join(steps)}."
        + " If it records what users did, leave it out of the lists instead." * may_be_an_outcome,
    )


def since(audit: Audit, cell: Row) -> str:
    """When the cell stepped within the log, if it did."""
    rows = audit.rows("disparity_changes", **{key: cell[key] for key in CELL})
    return "".join(
        f"On {row['first_day']} it went from {change(row['excess_before'])} to {change(row['excess_after'])}."
        for row in rows
    )


def step_lines(audit: Audit) -> list[Line]:
    return [step_line(audit, rows) for rows in leading_steps(audit)]


def step_line(audit: Audit, rows: list[Row]) -> Line:
    lead = rows[0]
    text = (
        f"On {lead['first_day']}, {wording.category(audit, lead)} under {wording.system(audit, lead)} went from "
        f"{change(lead['excess_before'])} to {change(lead['excess_after'])} for {wording.people(audit, lead)}, "
        f"against {wording.YARDSTICKS[audit.yardstick(lead['experiment'])]}."
    )
    if others := [c for c in distinct(row["category"] for row in rows) if c != lead["category"]]:
        text += f" There was a change in {wording.listed(others)} too."
    if lead["coincides_with"]:
        text += f" It coincides with a change in {name(lead['coincides_with'])}."
    if not lead["is_diluted"]:
        return Line(text, anchor="when")
    detail = "The whole log understates the later days." + _status(
        audit, "recent_change", _key(lead)
    )
    return Line(text, detail, anchor="when", step="Audit only the lists served from that day on.")


def _key(row: Row) -> tuple[str, ...]:
    return tuple(row[key] for key in GROUP)


def _split_key(row: Row) -> tuple[str, ...]:
    return (*_key(row)[:3], "all")


def _failing(audit: Audit, check: str) -> set[tuple[str, ...]]:
    return {_key(row) for row in audit.checks if row["check_name"] == check and row["gate_reason"]}


def _status(audit: Audit, check: str, key: tuple[str, ...]) -> str:
    """A gate on regressions raises no check for what the baseline does too."""
    rows = [row for row in audit.checks if row["check_name"] == check and _key(row) == key]
    return "".join(f" ({check}: {checks.status(audit, row)})" for row in rows)
