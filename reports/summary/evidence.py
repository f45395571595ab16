"""Who went unjudged, and how many users would do."""

from collections import defaultdict
from collections.abc import Iterator

from ..read.data import Audit, Row, distinct, fetch, group_of
from ..text import terms, wording
from ..text.wording import counted, listed, marked, name
from . import checks

_MOST_TOLD = 3


def shortages(audit: Audit) -> list[str]:
    """Where the check `evidence` is raised."""
    texts = []
    for _, raised, rows in _by_experiment(audit):
        attributes = distinct(row["group_attribute"] for row in raised)
        for attribute in ["all"] if "all" in attributes else attributes:
            short = [row for row in raised if row["group_attribute"] == attribute]
            texts.append(_not_enough(audit, short, rows))
    return _first_few(texts)


def passed_over(audit: Audit, names_small_groups: bool = False) -> list[str]:
    """The unjudged groups. What is passed on names none under min_group_size, since that could point to a person."""
    texts = []
    for experiment, raised, rows in _by_experiment(audit):
        if not any(row["group_attribute"] == "all" for row in raised):
            texts += _passed_over(audit, experiment, rows, names_small_groups)
    return _first_few(texts)


def _by_experiment(audit: Audit) -> Iterator[tuple[str, list[Row], list[Row]]]:
    """Its raised checks, of which those that fail come first, and its unjudged groups."""
    raised = [
        row
        for row in sorted(audit.checks, key=lambda row: not row["gate_reason"])
        if row["check_name"] == "evidence" and row["verdict"] == "raised"
    ]
    unjudged: dict[str, list[Row]] = defaultdict(list)
    for row in fetch(audit.marts["group_evidence"].filter("needed_user_count is not null")):
        unjudged[row["experiment"]].append(row)
    for experiment, rows in unjudged.items():
        yield experiment, [row for row in raised if row["experiment"] == experiment], rows


def _first_few(texts: list[str]) -> list[str]:
    more = ["The table group_evidence has more like these."] * (len(texts) > _MOST_TOLD)
    return texts[:_MOST_TOLD] + more


def _not_enough(audit: Audit, raised: list[Row], rows: list[Row]) -> str:
    lead = min(raised, key=lambda row: not row["gate_reason"])
    attribute, algorithms = lead["group_attribute"], [row["algorithm"] for row in raised]
    groups = [
        row
        for row in rows
        if row["group_attribute"] == attribute and row["algorithm"] in algorithms
    ]
    needed = max(row["needed_user_count"] for row in groups if row["user_count"])
    options = audit.settings["experiments"][lead["experiment"]]
    is_by_arm = audit.policy["fail_on"] == "regression" and options.get("compare_to")
    enough = f"About {needed:,} users with a list{' in each arm' if is_by_arm else ''} would do"
    if audit.has_heavy_users(lead["experiment"]):
        equal = terms.setting(audit, "experiments", {"user_weight": "equal"}, lead["experiment"])
        enough = f"A few users hold much of the lists, so the rest count for little. Remove bots, or {equal}"
    subject = wording.named(algorithms) + _where(audit, lead["experiment"])
    if attribute == "all" and is_by_arm:
        text = f"There are too few users to compare {subject} with {marked(options['compare_to'])}. {enough}."
    elif attribute == "all" and audit.yardstick(lead["experiment"]) == "target":
        text = f"There are too few users to tell whether {subject} meets the target. {enough}."
    elif attribute == "all":
        text = f"There are too few users to rule out a large disparity under {subject}. {enough}."
    else:
        share = wording.share(min(row["distance"] for row in raised))
        each = (
            " for any group. Audit more of them, or use fewer and larger groups"
            * enough.startswith("About")
        )
        text = (
            f"There are too few users to judge {subject} by {name(attribute)}: groups with "
            f"{'at least ' * (len(raised) > 1 and share != '100%')}{share} of the users have no verdict. "
            f"{enough}{each}."
        )
    if lead["gate_reason"] and not audit.is_nothing_judged:
        entry = {"check": "evidence"} | (
            {} if attribute == "all" else {"group_attribute": attribute}
        )
        if audit.has_several_systems and len(raised) == 1:
            entry["algorithm"] = lead["algorithm"]
        text += f" To pass without them, {terms.accept(audit, entry)}."
    return f"{text} (evidence: {checks.status(audit, lead)})"


def _passed_over(
    audit: Audit, experiment: str, rows: list[Row], names_small_groups: bool
) -> list[str]:
    least = audit.policy["min_group_size"]

    def is_small(row: Row) -> bool:
        return (row["cohort_user_count"] or least) < least

    if audit.settings["experiments"][experiment].get("sample"):
        rows = list(filter(is_small, rows))  # The note on the sample names the others.
    rows.sort(key=lambda row: -(row["cohort_user_count"] or 0))
    hidden = {group_of(row) for row in rows if is_small(row) and not names_small_groups}
    named = distinct(wording.group(row) for row in rows if group_of(row) not in hidden)
    parts = [listed(named)] if named else []
    parts += [f"{counted(len(hidden), 'group')} of under {least:,} users"] if hidden else []
    if not parts:
        return []
    algorithms = distinct(row["algorithm"] for row in rows)
    under = ""
    if len(audit.algorithms(experiment)) > 1:
        is_each = len(rows) == len(algorithms) * len(set(map(group_of, rows)))
        under = f" under {'' if is_each else 'one or more of '}{wording.named(algorithms)}"
    return [
        f"Some groups are unjudged{under}{_where(audit, experiment)}, for want of users with a list: "
        f"{', and '.join(parts)}. The table group_evidence says how many would do."
    ]


def _where(audit: Audit, experiment: str) -> str:
    return f" in {marked(experiment)}" * (len(audit.settings["experiments"]) > 1)
