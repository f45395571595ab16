"""The hidden splits and the changes within the log, as the page lists them."""

from ...settings.checks import CLEARLY_MORE
from ..read.data import GROUP, Audit, Row, distinct, fetch
from ..text import wording
from ..text.wording import change, name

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


def step_line(audit: Audit, rows: list[Row]) -> str:
    lead = rows[0]
    text = (
        f"On {lead['first_day']}, {wording.category(audit, lead)} under {wording.system(audit, lead)} went from "
        f"{change(lead['excess_before'])} to {change(lead['excess_after'])} for {wording.people(audit, lead)}, "
        f"against {wording.YARDSTICKS[audit.yardstick(lead['experiment'])]}."
    )
    if others := [c for c in distinct(row["category"] for row in rows) if c != lead["category"]]:
        text += f" There was a change in {wording.named(others)} too."
    if lead["coincides_with"]:
        text += f" It coincides with a change in {name(lead['coincides_with'])}."
    return text + " The whole log understates the later days." * lead["is_diluted"]


def _key(row: Row) -> tuple[str, ...]:
    return tuple(row[key] for key in GROUP)


def _split_key(row: Row) -> tuple[str, ...]:
    return (*_key(row)[:3], "all")


def _failing(audit: Audit, check: str) -> set[tuple[str, ...]]:
    return {_key(row) for row in audit.checks if row["check_name"] == check and row["gate_reason"]}
