"""Whose lists are less relevant."""

from ..read.data import GROUP, Audit, Row, fetch
from ..text import terms, wording
from ..text.wording import number, share
from .lines import Line

_MOST_TOLD = 3


def lines(audit: Audit, about: Row | None) -> list[Line]:
    """For the system that the outcome is `about`, or else for any."""
    counts = audit.marts["group_evidence"].filter("group_attribute = 'all'")
    scored = fetch(counts.filter("scored_user_count is not null"))
    if not scored:
        return []
    if all(row["scored_user_count"] < audit.policy["min_group_size"] for row in scored):
        text = _unmeasured(audit, scored) * audit.is_passed
    else:
        text = _gaps(audit, about)
    return [Line(text, label="Relevance")] if text else []


def _unmeasured(audit: Audit, rows: list[Row]) -> str:
    experiment = rows[0]["experiment"]
    text = "It could not be measured, so this covers the mix of categories only. "
    if any(row["scored_user_count"] for row in rows):
        return text + "Too few users have held-out or later choices."
    options = audit.settings["experiments"][experiment]
    if options.get("window") or options["history"] == "before_lists":
        return text + "Give the choices of the seven days after the lists too."
    given = terms.setting(audit, "experiments", {"split": {"method": "given"}}, experiment)
    later = terms.setting(audit, "experiments", {"history": "before_lists"}, experiment)
    return (
        text
        + f"Mark held-out choices with is_test and {given}; or give later choices, with times, and {later}."
    )


def _gaps(audit: Audit, about: Row | None) -> str:
    rows = [
        row
        for experiment in audit.settings["experiments"]
        for row in audit.rows("accuracy_gaps", experiment)
        if not audit.is_beside_the_point(row)
        and (not about or all(row[key] == about[key] for key in GROUP[:2]))
    ]
    if not rows:
        return ""
    worse = [row for row in rows if row["is_beyond_chance"] and row["gap"] < 0]
    if not worse:
        return "No group's lists are clearly less relevant than other users'."
    worse.sort(key=lambda row: round(row["ndcg"] / row["other_ndcg"], 9))
    own = [row for row in worse if all(row[key] == worse[0][key] for key in GROUP[:2])]
    parts = [
        f"{share(1 - row['ndcg'] / row['other_ndcg'])} lower for {wording.group(row)}{_as_active(row)}"
        for row in own[:_MOST_TOLD]
    ]
    return f"Under {wording.system(audit, own[0])}, nDCG is, beside other users', {wording.joined(parts)}."


def _as_active(row: Row) -> str:
    if row["adjusted_ratio"] is None:
        return ""
    return f" ({wording.change(row['adjusted_ratio'] - 1)} at equal activity)"


def of_a_check(audit: Audit, row: Row) -> str:
    system, people = wording.system(audit, row), wording.people(audit, row)
    size = (
        f"{share(row['distance'])} less relevant (95% interval {share(row['distance_low'])} to "
        f"{share(row['distance_high'])})"
    )
    if row["check_name"] == "relevance_gap":
        return f"Under {system}, the lists of {people} are {size} than those of other users who are as active."
    baseline = audit.settings["experiments"][row["experiment"]]["compare_to"]
    scores = {
        own["algorithm"].lower(): number(own["ndcg"])
        for own in audit.rows("accuracy", **{key: row[key] for key in GROUP if key != "algorithm"})
    }
    return (
        f"Under {system}, the lists of {people} are {size} than under {wording.name(baseline)}: their nDCG falls "
        f"from {scores[baseline.lower()]} to {scores[row['algorithm'].lower()]}."
    )
