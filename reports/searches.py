"""Where and since when: the hidden splits and the changes, in words."""

from . import checks, wording
from .advice import as_yaml
from .data import GROUP, Audit, Row, distinct, fetch
from .wording import change, name, share

_MOST_TOLD = 3


def splits(audit: Audit) -> list[Row]:
    """Those that fail the audit come first, and then the worst."""
    rows = fetch(audit.marts["hidden_splits"]) if "hidden_splits" in audit.marts else []
    failing = _failing(audit, "hidden_split")
    return sorted(rows, key=lambda row: (_split_key(row) not in failing, row["rank"]))


def steps(audit: Audit) -> list[Row]:
    """Those that fail the audit come first. Everyone leads, unless a group's step is clearly larger."""
    rows = fetch(audit.marts["disparity_changes"]) if "disparity_changes" in audit.marts else []
    failing = _failing(audit, "recent_change")
    return sorted(
        rows,
        key=lambda row: (
            not (row["is_diluted"] and _key(row) in failing),
            -round(row["moved_share"] * (1.4 if row["group_attribute"] == "all" else 1), 6),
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


def split_sentences(audit: Audit) -> list[str]:
    """One for each algorithm and attribute, told by its worst slice."""
    leads: dict[tuple, Row] = {}
    for row in splits(audit):
        leads.setdefault(_split_key(row), row)
    texts = [_split_sentence(audit, row) for row in list(leads.values())[:_MOST_TOLD]]
    if len(leads) > _MOST_TOLD:
        texts.append(f"The table hidden_splits has {len(leads) - _MOST_TOLD:,} more like these.")
    return texts


def _split_sentence(audit: Audit, row: Row) -> str:
    size = (
        f"That is {change(row['excess_disparity'])} (95% interval "
        f"{wording.interval(row['excess_ci_low'], row['excess_ci_high'])}), which the named groups do not show. "
        if row["excess_disparity"] is not None
        else ""
    )
    bands = f", and {name(row['bands'])} to the bands of users" if row["bands"] else ""
    may_be_an_outcome = "+" not in row["group_attribute"] and not bands
    expected = (
        f"and {share(row['expected_preference_ratio'])} of what those users chose"
        if row["yardstick"] == "history"
        else f"against {wording.owed(row)}"
    )
    return (
        f"With {wording.group(row)}, {wording.category(audit, row)} is {wording.shown(row)} of what "
        f"{wording.system(audit, row)} shows, {expected}. "
        f"{size}To audit it, add {name(as_yaml(row['group_attribute']))} to groups{bands}."
        + " If it records what users did, leave it out of the lists instead." * may_be_an_outcome
        + _status(audit, "hidden_split", _split_key(row))
    )


def step_sentences(audit: Audit) -> list[str]:
    return [step_sentence(audit, rows) for rows in leading_steps(audit)]


def step_sentence(audit: Audit, rows: list[Row]) -> str:
    lead = rows[0]
    text = (
        f"On {lead['first_day']}, the excess of {wording.category(audit, lead)}{wording.over(audit, lead)} under "
        f"{wording.system(audit, lead)}, for {wording.group(lead)}, went from {change(lead['excess_before'])} to "
        f"{change(lead['excess_after'])}."
    )
    if others := [c for c in distinct(row["category"] for row in rows) if c != lead["category"]]:
        text += f" That of {wording.listed(others)} changed too."
    if lead["coincides_with"]:
        text += f" It coincides with a change in {name(lead['coincides_with'])}."
    if not lead["is_diluted"]:
        return text
    return (
        f"{text} The whole log understates the later excess, so audit only the lists served from that day on."
        + _status(audit, "recent_change", _key(lead))
    )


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
