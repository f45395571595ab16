"""Whether a result is a lot, whether it falls on some groups, and what people's own drift excuses."""

from ..read.data import GROUP, Audit, Row, distinct, fetch, first, system_of
from ..text import terms, wording
from ..text.wording import change, share, slope
from .lines import Line

_REFERENCES = {
    "own_choices": "their own latest choices move {} from their earlier ones",
    "most_popular": "the most popular items would move {}",
}
_NO_DRIFT = {
    "no_times": "no times put choices in order",
    "random_folds": "the held-out choices are a random part",
    "too_few_users": "too few users have choices from different times before the lists",
}


def lines(audit: Audit, about: Row | None) -> list[Line]:
    """For the system that the outcome is `about`, or else the one that moves most."""
    fits = [
        row
        for row in first(audit.everyones_fits(), "round(moved_share, 9) desc", 1000)
        if not audit.is_beside_the_point(row)
    ]
    if about:
        fits = [row for row in fits if all(row[key] == about[key] for key in GROUP[:2])]
    if not (system := fits[0] if fits else about):
        return []
    texts = {"Scale": _scale(audit, system) if fits else "", "Groups": _groups(audit, system)}
    return [Line(text, label=label) for label, text in texts.items() if text]


def _scale(audit: Audit, fit: Row) -> str:
    points = {row["reference"]: row for row in audit.rows("reference_points", fit["experiment"])}
    others = [
        words.format(share(points[reference]["moved_share"]))
        for reference, words in _REFERENCES.items()
        if reference in points
    ]
    if not others:
        return ""
    reason = _NO_DRIFT.get(fit["no_drift_reason"])
    return (
        f"Under {wording.system(audit, fit)}, "
        * audit.has_several_systems
        + f"{share(fit['moved_share'])} of the slots (places in the lists) move "
        f"away from what people chose; {', and '.join(others)}."
    ) + f" Drift in their tastes was not allowed for, since {reason}." * bool(reason)


def _groups(audit: Audit, system: Row) -> str:
    """A problem that is due to a group, or to a kind of list, has said this of its attribute already."""
    experiment, algorithm = system_of(system)
    stories = [
        r for r in audit.stories if system_of(r) == system_of(system) and r["state"] == "open"
    ]
    told = {
        part
        for row in stories
        if row["cause"] == "group" or row["found_as"] != "disparity"
        for part in row["group_attribute"].split("+")
    }
    if rows := [
        row
        for row in audit.clear_gaps(experiment)
        if row["algorithm"] == algorithm and told.isdisjoint(row["group_attribute"].split("+"))
    ]:
        alone = " That gap alone fails nothing." * (not stories)
        return f"They are not treated alike. {_gap(audit, _furthest_off(rows))}{alone}"
    if any(row["group_attribute"] != "all" for row in stories):
        return ""
    if not audit.has_large_groups(experiment):
        return ""
    compared = audit.relation("disparity_gaps", experiment, algorithm=algorithm).filter(
        "has_enough_users"
    )
    if attributes := [
        row["group_attribute"] for row in fetch(compared.select("group_attribute").distinct())
    ]:
        return f"None is clearly treated unlike the others, by {wording.listed(attributes)}."
    return ""


def _furthest_off(rows: list[Row]) -> Row:
    """Of the groups that the first gap sets apart."""
    keys = ("category", "group_attribute")
    alike = (row for row in rows if all(row[key] == rows[0][key] for key in keys))
    return max(alike, key=lambda row: round(abs(row["excess_disparity"]), 9))


def _gap(audit: Audit, row: Row) -> str:
    return (
        f"Under {wording.system(audit, row)}, {wording.people(audit, row)} get {change(row['excess_disparity'])} "
        f"{wording.category(audit, row)} against {wording.YARDSTICKS[audit.yardstick(row['experiment'])]}, "
        f"and {'other lists give' if audit.is_of_lists(row) else 'everyone else gets'} "
        f"{change(row['other_excess_disparity'])}."
    )


def excused(audit: Audit) -> list[Line]:
    """What would count against a system, had people not moved that way themselves."""
    texts = [*_excused_cells(audit), *_excused_slopes(audit)]
    if not texts:
        return []
    strict = terms.setting(audit, "policy", {"allow_drift": False})
    return [
        Line(
            " ".join(texts),
            f"Earlier lists may have caused that drift. To allow for none, {strict}.",
            "Drift",
        )
    ]


def _excused_cells(audit: Audit) -> list[str]:
    if not (rows := audit.excused_cells):
        return []
    lead = rows[0]
    [own] = audit.rows("taste_drift", lead["experiment"], category=lead["category"])
    others = distinct(wording.category(audit, row) for row in rows)[1:]
    return [
        f"Under {wording.system(audit, lead)}, {wording.category(audit, lead)} is at "
        f"{change(lead['excess_disparity'])} for {wording.people(audit, lead)}. That fails nothing, since "
        f"people's own latest choices of it are at {change(own['drift'])} against their earlier ones (95% interval "
        f"{wording.interval(own['ci_low'], own['ci_high'])})."
        + (f" Drift also excuses {wording.listed(others)}." if others else "")
    ]


def _excused_slopes(audit: Audit) -> list[str]:
    return [
        f"The taste slope of {wording.system(audit, row)} is {slope(row['taste_slope'])} for "
        f"{wording.people(audit, row)}, where people's own latest choices bring a fair one down from "
        f"{slope(row['reliability'])} to {slope(row['fair_slope'])}."
        for row in audit.excused_slopes[:1]
    ]
