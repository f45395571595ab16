"""Where to look for a story's cause, and whom a re-ranker serves worst."""

from ..read.data import BOUNDS, FLAGGED, Audit, Row, group_of
from ..text import wording
from ..text.wording import change, name, slope
from . import yardsticks


def where_to_look(audit: Audit, cell: Row, cause: str | None) -> str:
    """Against fixed shares, no cause is known."""
    attribute = name(cell["group_attribute"])
    if cause != "everyone" and audit.is_of_lists(cell):
        return f"Look for a rule, a model or a source of candidates that differs by {attribute}."
    if cause == "group":
        return f"Look for a feature that uses {attribute}, or stands in for it."
    if cause == "everyone" and cell["is_by_popularity"]:
        return "Check how much the model rewards popularity."
    return "Look for a rule, a boost or a filter on this category." * (cause == "everyone")


def worst_served(audit: Audit, experiment: str, repair: str) -> tuple[Row | None, str]:
    """The cell that a re-ranker harms most or, if it harms none, leaves furthest off; and that in words."""
    entry = audit.settings["rerankers"][repair]
    before, after = (
        {
            (group_of(row), row["category"]): row
            for row in audit.rows("bias_disparity", experiment, algorithm=algorithm)
            if row["excess_ci_low"] is not None
        }
        for algorithm in (entry["base"], repair)
    )

    def badness(key: tuple) -> tuple[bool, float]:
        was, now = (yardsticks.distance(rows[key]) for rows in (before, after))
        least = min(yardsticks.distance(after[key], f"excess_ci_{end}") for end in ("low", "high"))
        is_harmed = after[key]["verdict"] in FLAGGED and least > was
        return is_harmed, round(now, 9)

    keys = [key for key in after if key in before]
    if not (keys := [key for key in keys if key[0] != ("all", "all")] or keys):
        return None, ""
    worst = max(keys, key=badness)
    row = after[worst]
    if row["yardstick"] in BOUNDS and not yardsticks.distance(row):
        return (
            None,
            f" At strength {entry['strength']:g} no group is on the wrong side of a target.",
        )
    was, now = (change(rows[worst]["excess_disparity"]) for rows in (before, after))
    verdict = (
        f"it serves {wording.group(row)} worst"
        if badness(worst)[0]
        else f"it is not shown to harm any group, and leaves {wording.group(row)} furthest off"
    )
    return row, (
        f" At strength {entry['strength']:g} {verdict}: {wording.category(audit, row)} "
        f"goes from {was} to {now} against what is expected.{_distortion(audit, experiment, entry['base'], repair)}"
    )


def _distortion(audit: Audit, experiment: str, base: str, repair: str) -> str:
    """Offsets that mend a group's means can take its members' lists further from their own tastes."""
    before = {group_of(row): row for row in audit.rows("taste_fit", experiment, algorithm=base)}
    changes = [
        (was, now)
        for now in audit.rows("taste_fit", experiment, algorithm=repair)
        if now["slope_verdict"] in wording.DISTORTS
        and (was := before.get(group_of(now)))
        and was["slope_verdict"] not in (now["slope_verdict"], "too_few_users")
    ]
    if not changes:
        return ""
    was, now = max(changes, key=lambda own: abs(own[1]["taste_slope"] - own[0]["taste_slope"]))
    return (
        f" It {wording.DISTORTS[now['slope_verdict']]} each person's taste for {wording.group(now)}: "
        f"their taste slope goes from {slope(was['taste_slope'])} to {slope(now['taste_slope'])}."
    )
