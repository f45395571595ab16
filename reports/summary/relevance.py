"""Whose lists are less relevant."""

from ...database import rows_where
from ..read.data import GROUP, Audit, Row, distinct, fetch, system_of
from ..text import terms, wording
from ..text.wording import counted, listed, marked, number, share
from .lines import Line

_MOST_TOLD = 2


def lines(audit: Audit, about: Row | None) -> list[Line]:
    """For the system that the outcome is `about`, or else for any."""
    least = audit.policy["min_group_size"]
    groups = [
        row
        for row in fetch(audit.marts["group_evidence"].filter("scored_user_count is not null"))
        if not (audit.is_beside_the_point(row) or audit.is_of_lists(row))
    ]
    everyone = [row for row in groups if row["group_attribute"] == "all"]
    scored = [row for row in everyone if row["scored_user_count"] >= least]
    if about:
        scored = [row for row in scored if system_of(row) == system_of(about)]
    if not audit.is_passed:
        unknown = "Not measured. It needs held-out (test) or later choices." * bool(about)
        texts = [_gaps(audit, about) or _level(audit, scored) if scored else unknown]
    elif scored:
        unscored = [row for row in groups if row["scored_user_count"] < least <= row["user_count"]]
        texts = [_level(audit, scored), _gaps(audit, about), _unscored(audit, unscored)]
    else:
        texts = [_unmeasured(audit, everyone)] if everyone else []
    return [Line(" ".join(filter(None, texts)), label="Relevance")] if any(texts) else []


def _score(audit: Audit, row: Row, algorithm: str | None = None) -> Row:
    """A group's row of accuracy, under its own algorithm or another."""
    wanted = (algorithm or row["algorithm"]).lower()
    keys = {key: row[key] for key in GROUP if key != "algorithm"}
    rows = fetch(rows_where(audit.marts["accuracy"], **keys))
    unscored = {"ndcg": None, "user_count": 0}
    return next((own for own in rows if own["algorithm"].lower() == wanted), unscored)


def _level(audit: Audit, rows: list[Row]) -> str:
    row = min((_score(audit, row) for row in rows), key=lambda own: round(own["ndcg"], 9))
    users = counted(row["user_count"], "user")
    text = f"nDCG is {number(row['ndcg'])} under {wording.system(audit, row)}, over {users}"
    baseline = audit.settings["experiments"][row["experiment"]].get("compare_to") or ""
    if baseline.lower() not in ("", row["algorithm"].lower()):
        before = _score(audit, row, baseline)["ndcg"]
        text += f", and {'unknown' if before is None else number(before)} under {marked(baseline)}"
    return text + "."


def _unscored(audit: Audit, rows: list[Row]) -> str:
    systems = [wording.system(audit, row) for row in rows if row["group_attribute"] == "all"]
    names = distinct(
        wording.group(row) for row in rows if wording.system(audit, row) not in systems
    )
    if not rows:
        return ""
    return (
        f"It could not be measured for {listed([*systems, *names])}, where too few users have held-out or later "
        "choices."
    )


def _unmeasured(audit: Audit, rows: list[Row]) -> str:
    experiment = rows[0]["experiment"]
    text = "It could not be measured, so this covers the mix of categories only. "
    if any(row["scored_user_count"] for row in rows):
        return text + "Too few users have held-out or later choices."
    if _is_scored_later(audit.settings["experiments"][experiment]):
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
        is_lost = about and about.get("check_name") == "relevance"
        return "" if is_lost else "No group's lists are clearly less relevant than other users'."
    worse.sort(key=lambda row: round(row["ndcg"] / row["other_ndcg"], 9))
    own = [row for row in worse if all(row[key] == worse[0][key] for key in GROUP[:2])]
    parts = [
        f"{share(1 - row['ndcg'] / row['other_ndcg'])} lower for {wording.group(row)} ({_as_active(row)})"
        for row in own[:_MOST_TOLD]
    ]
    more = f", and lower for {counted(len(own) - len(parts), 'more group')}" * (
        len(own) > len(parts)
    )
    return f"Beside other users', nDCG under {wording.system(audit, own[0])} is {wording.joined(parts)}{more}."


def _as_active(row: Row) -> str:
    if row["adjusted_ratio"] is None:
        return "not judged, since few others are as active"
    return f"{wording.change(row['adjusted_ratio'] - 1)} at equal activity"


def of_a_check(audit: Audit, row: Row) -> str:
    system, people = wording.system(audit, row), wording.people(audit, row)
    size = (
        f"{share(row['distance'])} less relevant (95% interval {share(row['distance_low'])} to "
        f"{share(row['distance_high'])})"
    )
    if row["check_name"] == "relevance_gap":
        return f"Under {system}, the lists of {people} are {size} than those of other users who are as active."
    options = audit.settings["experiments"][row["experiment"]]
    old, new = _score(audit, row, options["compare_to"]), _score(audit, row)
    text = f"Under {system}, the lists of {people} are {size} than under {marked(options['compare_to'])}"
    if _is_scored_later(options) and old["user_count"] != new["user_count"]:
        return (
            f"{text}. A user who chooses nothing afterwards counts as 0, and {new['user_count'] or 0:,} went on to "
            f"choose, against {old['user_count']:,}."
        )
    return f"{text}: their nDCG falls from {number(old['ndcg'])} to {number(new['ndcg'])}."


def _is_scored_later(options: dict) -> bool:
    return bool(options.get("window")) or options["history"] == "before_lists"
