"""Which re-ranker to try on a story, and whom a re-ranker serves worst."""

from typing import Any

from ...database import rows_where
from ..read.data import BOUNDS, FLAGGED, Audit, Row, distinct, fetch, group_of
from ..text import terms, wording
from ..text.wording import change, name, slope
from . import yardsticks


def next_step(audit: Audit, cell: Row, cause: str | None, is_by_popularity: bool) -> str:
    """What to do about a cell. Against fixed shares, no cause is known."""
    experiment, algorithm = audit.settings["experiments"][cell["experiment"]], cell["algorithm"]
    to_part = _attributes_to_part(audit, cell, cause)
    of_lists = audit.list_attributes(cell["experiment"])
    if differing := min(sorted(to_part & of_lists), key=len, default=None):
        return (
            f"Look for a rule, a model or a source of candidates that differs by {name(differing)}. A re-ranker "
            f"groups users and not lists, so to try one, audit the lists of one {name(differing)} at a time."
        )
    look = {
        "group": f"Look for a feature that uses {name(cell['group_attribute'])}, or stands in for it. ",
        "everyone": "Check how much the model rewards popularity. "
        if is_by_popularity
        else "Look for a rule, a boost or a filter on this category. ",
    }.get("group" if cause == "unclear" else cause or "", "")
    groups = [group for group in experiment["groups"] if "+".join(group) not in of_lists]
    aim = "what it chose"
    if (yardstick := audit.yardstick(cell["experiment"])) != "history":
        aim = wording.YARDSTICKS[yardstick]
    keys: dict[str, Any] = {"attribute": "all"}
    group: list[str] = []
    if own := experiment.get("own_column"):
        group, how = [own], f"each {name(own)} group towards {aim}"
    elif cause == "taste_mix" and _can_calibrate(audit, cell):
        keys, how = {"method": "calibrated", "strength": 1}, "each list towards what its user chose"
    elif attributes := distinct(
        part for group in groups if "+".join(group) in to_part for part in group
    ):
        fitting = [group for group in groups if set(attributes) <= set(group)]
        group = min(fitting, key=len, default=attributes)
        how = f"each {name('+'.join(group))} group towards {aim}"
        how += ", since one repair for everyone would harm some" * (cause == "everyone")
    else:
        how = "everyone's lists alike" + f" towards {aim}" * (yardstick != "history")
    keys = {"attribute": group if group[1:] else group[0]} if group else keys
    # Naming any algorithm switches off the default ones and a preset's, and an argument replaces the old one.
    entries: dict[str, Any] = {}
    is_implied = audit.settings["has_default_algorithms"] or audit.settings["preset"]
    if (base := audit.settings["algorithms"].get(algorithm)) and (
        is_implied or audit.caller != "project"
    ):
        kind = {"type": base["type"]} if base["type"] != algorithm else {}
        entries[algorithm] = kind | base["settings"]
    entries[f"{algorithm}_fair"] = {"type": "rerank", "base": algorithm, **keys}
    steps = [terms.setting(audit, "algorithms", entries)]
    if group and group not in groups:
        steps.append(terms.add_group(audit, cell["experiment"], group))
    is_served = algorithm not in audit.settings["algorithms"]
    return f"{look}To try re-ranking {how}, {', and '.join(steps)}." + (
        " That needs a log of more candidates than you show." * is_served
    )


def _can_calibrate(audit: Audit, cell: Row) -> bool:
    """Calibration favours items with many categories, which full overlap counts more than once."""
    [everyone] = audit.rows(
        "exposure", cell["experiment"], algorithm=cell["algorithm"], group_attribute="all"
    )
    overlap = audit.settings["experiments"][cell["experiment"]]["overlap"]
    return overlap != "full" or round(everyone["categories_per_item"], 9) == 1


def _attributes_to_part(audit: Audit, cell: Row, cause: str | None) -> set[str]:
    """A re-ranker moves every category, so a group that it would harm in any of them needs offsets of its own."""
    if cause is None:
        gaps = audit.rows(
            "disparity_gaps", cell["experiment"], algorithm=cell["algorithm"], is_beyond_chance=True
        )
        return {row["group_attribute"] for row in [*gaps, cell]}
    harmed = rows_where(
        audit.marts["disparity_causes"],
        experiment=cell["experiment"],
        algorithm=cell["algorithm"],
        needs_own_repair=True,
    )
    names = {row["group_attribute"] for row in fetch(harmed.select("group_attribute").distinct())}
    return names | ({cell["group_attribute"]} if cause != "everyone" else set())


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
