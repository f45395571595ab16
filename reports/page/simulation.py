"""The blocks on the feedback loop and on group size: which lines to draw, and what they show."""

import math
from collections.abc import Iterator

from ..charts import simulation_charts
from ..read.data import Row, distinct, group_of
from ..text import wording
from ..text.tables import table
from ..text.wording import change, marked, share
from .blocks import Block
from .section import Section


def drift(experiment: Section) -> Iterator[Block]:
    audit, selection = experiment.audit, experiment.selection
    if not (rule := audit.settings["experiments"][experiment.name].get("feedback")):
        return
    rows = [r for r in audit.rows("feedback_rounds", experiment.name) if r["drift"] is not None]
    control = [row for row in rows if row["algorithm"] == "organic"]
    rows = selection.keep([row for row in rows if row["algorithm"] != "organic"])
    last = [row for row in rows if row["round"] == rule["rounds"]]
    if not last:
        return
    # By how far the share moved, since a rare category can drift by any percentage.
    last.sort(
        key=lambda r: (
            -round(
                abs(r["drift"] - r["control_drift"])
                * r["history_preference_ratio"]
                / (1 + r["drift"]),
                9,
            )
        )
    )
    parts = [row for row in last if row["group_attribute"] != "all"] or last
    groups = list(selection.groups) or sorted(distinct(map(group_of, parts))[:3])
    categories = list(selection.categories) or sorted(
        distinct(row["category"] for row in parts)[:2]
    )
    bases = {own: entry["base"] for own, entry in audit.settings["rerankers"].items()}
    figure = (simulation_charts.drift, rows, control, groups, categories, bases)

    worst = next((row for row in parts if row["algorithm"] not in bases), parts[0])
    ends = {
        row["algorithm"]: row
        for row in last
        if (group_of(row), row["category"]) == (group_of(worst), worst["category"])
    }
    start = worst["history_preference_ratio"] / (1 + worst["drift"])
    control_end = start * (1 + worst["control_drift"])
    # Enough decimals to tell the start from the end.
    gap = max(abs(worst["history_preference_ratio"] - start), 0.002)
    repairs = "".join(
        f", and {share(ends[own]['history_preference_ratio'], gap)} when {marked(own)} re-ranks"
        for own, base in bases.items()
        if base == worst["algorithm"] and own in ends
    )
    found = (
        f"Over {wording.counted(rule['rounds'], 'round')} of {marked(worst['algorithm'])}, "
        f"{wording.category(audit, worst)} goes from {share(start, gap)} to "
        f"{share(worst['history_preference_ratio'], gap)} of the history of {wording.people(audit, worst)}. "
        f"It ends at {share(control_end, gap)} when they choose by their own taste{repairs}."
    )
    if stopped := math.ceil(max(row["stopped_user_count"] for row in last)):
        found += (
            f" Up to {wording.counted(stopped, 'user')} ran out of items to be shown, and stopped."
        )
    yield Block(
        "Where the feedback loop leads",
        f"This is a simulation and not a forecast. Each round retrains the model, and each user accepts "
        f"{wording.counted(rule['accepted'], 'item')} of their list, with odds exp(−{rule['decay']:g} × rank). "
        f"Lines are means of {wording.counted(rule['repeats'], 'repeat')}, and bands their range. Drift is relative: "
        "from 50% to 53% is +6%.",
        table(
            "feedback_rounds",
            last,
            "algorithm group category drift drift_range control_drift stopped_user_count",
        ),
        [experiment.picture(figure, "drift", "simulated drift of tastes", found, caption=found)],
    )
    concentration = audit.rows("feedback_concentration", experiment.name)
    yield Block(
        "How concentrated the catalogue becomes",
        "In the same simulation: the Gini index of all histories, and the Gini index and coverage of the lists.",
        table(
            "feedback_concentration",
            [row for row in concentration if row["round"] in (1, rule["rounds"])],
            "algorithm round history_gini gini coverage_share",
        ),
    )


def group_size(experiment: Section) -> Iterator[Block]:
    """For a sweep, under the name of its first experiment."""
    if not experiment.audit.settings["experiments"][experiment.name].get("sample"):
        return
    selection = experiment.selection
    rows = selection.keep(experiment.audit.rows("group_size_effects", experiment.name))
    lines: dict[tuple, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row["user_share"]):
        if row["excess_disparity"] is not None:
            lines.setdefault((row["algorithm"], group_of(row), row["category"]), []).append(row)
    if not (lines := {key: line for key, line in lines.items() if len(line) > 1}):
        return
    ranked = sorted(
        lines.values(),
        key=lambda line: -round(abs(line[0]["excess_disparity"] - line[-1]["excess_disparity"]), 9),
    )
    groups = list(selection.groups) or sorted(distinct(group_of(line[0]) for line in ranked)[:3])
    categories = list(selection.categories) or sorted(
        distinct(line[0]["category"] for line in ranked)[:2]
    )
    bases = {own: entry["base"] for own, entry in experiment.audit.settings["rerankers"].items()}
    figure = (simulation_charts.group_size, rows, groups, categories, bases)

    first, last = ranked[0][0], ranked[0][-1]
    middle = min(ranked[0], key=lambda row: abs(row["user_share"] - 0.5))
    points = [first, last] if middle in (first, last) else [first, middle, last]
    found = (
        f"Size matters most under {marked(first['algorithm'])}, where the excess of {marked(first['category'])} for "
        f"{wording.people(experiment.audit, first)} is "
        + ", ".join(
            f"{change(row['excess_disparity'])} when they are {share(row['user_share'])} of users"
            for row in points
        )
        + "."
    )
    yield Block(
        "Does a group's size decide its disparity?",
        "This is a simulation and not a forecast. Cohorts of one size are drawn from the real users with other shares "
        "of each group, and audited afresh. Lines are means over the draws, and bands their range. "
        "A group with under min_group_size users has no point.",
        table(
            "group_size_effects",
            rows,
            "algorithm group category user_share excess_disparity bias_disparity",
        ),
        [
            experiment.picture(
                figure, "group-size", "simulated disparity by group size", found, caption=found
            )
        ],
    )
