"""What the checks of a system showed, in words."""

from collections import defaultdict
from typing import NamedTuple

from ...database import rows_where
from ...settings.checks import CLEARLY_MORE
from ..read.data import CONFIRMED, GROUP, SEARCH_CHECKS, Audit, Row, fetch, system_of
from ..text import wording
from ..text.wording import marked, share, slope
from . import relevance
from .lines import Line

_MOST_TOLD = 3


class Words(NamedTuple):
    fault: str
    """What a system does that raises the check, to follow its name."""
    step: str = "The manual's page of checks says what to do."


# By the name of a check, or by its verdict if it has two.
WORDS = {
    "flattened": Words(
        "follows each person's own taste too little{among}",
        "Check that the lists have the right user ids, and then how much the model uses each history.",
    ),
    "exaggerated": Words(
        "pushes people too far towards their favourite categories{among}",
        "Mix in people's lesser tastes.",
    ),
    "taste_slope": Words("follows each person's own taste too little or too much"),
    "moved_share": Words(
        "is a little off in so many categories that it adds up{among}",
        "Look for something that many categories share, such as their popularity.",
    ),
    "unserved_group": Words(
        "serves {whom} much less than {rival}",
        "Find out why these users get fewer or shorter lists.",
    ),
    "relevance": Words(
        "gives clearly less relevant lists than {baseline} does{among}",
        "Find what it does differently for these users, such as which candidates it has for them.",
    ),
    "relevance_gap": Words(
        "gives a group of users far less relevant lists than others",
        "Check that the model has as good features and candidates for these users as for others.",
    ),
    "hidden_split": Words(
        "shows too much or too little of a category in a part of its lists that no named group covers",
    ),
    "recent_change": Words(
        "changed within the log",
    ),
}


def words(row: Row) -> Words:
    return WORDS.get(row["verdict"]) or WORDS[row["check_name"]]


def fault(audit: Audit, row: Row) -> str:
    baseline = marked(audit.settings["experiments"][row["experiment"]].get("compare_to") or "")
    same = ("experiment", "algorithm", "check_name", "verdict")
    is_general = any(
        own["group_attribute"] == "all" and all(own[key] == row[key] for key in same)
        for own in audit.raised_checks()
    )
    among = "" if is_general else f" among {wording.people(audit, row)}"
    return words(row).fault.format(
        baseline=baseline,
        among=among,
        whom="its users" if is_general else "a group of users",
        rival=f"{baseline} does" if row["is_worse_than_baseline"] else "others",
    )


def is_told_in_short(audit: Audit, row: Row) -> bool:
    """A push to one category moves the slope too, so beside such a problem it gets only a clause."""
    return (
        row["check_name"] == "taste_slope"
        and row["status"] in CONFIRMED
        and not (row["is_accepted"] or audit.is_beside_the_point(row))
        and system_of(row) in audit.pushing_systems
    )


def lines(audit: Audit, first: Row | None = None) -> list[Line]:
    """One for each algorithm, fault and status, led by everyone or the worst group. Breaches come first."""
    faults = defaultdict(list)
    for row in audit.raised_checks():
        is_told = row["check_name"] in SEARCH_CHECKS or audit.is_told_by_a_story(row)
        is_told = is_told or (not first and is_told_in_short(audit, row))
        if not (is_told or audit.is_beside_the_point(row)):
            kind = row["check_name"], row["verdict"], status(audit, row)
            faults[row["experiment"], row["algorithm"], kind].append(row)
    told = sorted(faults.values(), key=lambda rows: first not in rows)[:_MOST_TOLD]
    texts = [_sentence(audit, rows) for rows in told]
    if len(faults) > _MOST_TOLD:
        texts.append(f"The table checks has {len(faults) - _MOST_TOLD:,} more like these.")
    return list(map(Line, texts))


def of_doubtful_origin(audit: Audit) -> list[Row]:
    """The raised checks of served lists that follow nobody's taste, as lists under the wrong ids would."""
    return [
        row
        for row in audit.raised_checks()
        if row["group_attribute"] == "all"
        and not (row["is_accepted"] or _is_ours(audit, row))
        and _follows_nobody(audit, row)
    ]


def _sentence(audit: Audit, rows: list[Row]) -> str:
    lead = next((row for row in rows if row["group_attribute"] == "all"), rows[0])
    worst = max(rows, key=lambda row: round(row["distance"] or 0, 9))
    if lead["group_attribute"] != "all" or (
        lead["check_name"] != "moved_share" and worst["distance"] >= CLEARLY_MORE * lead["distance"]
    ):
        lead = worst
    others = [wording.group(row) for row in rows if row is not lead]
    system = wording.system(audit, lead)
    if lead["check_name"] == "unserved_group":
        text = _unserved(audit, lead)
    elif lead["check_name"] in ("relevance", "relevance_gap") and lead["distance_low"] is not None:
        text = relevance.of_a_check(audit, lead)
    elif lead["check_name"] == "moved_share":
        fit = _fit(audit, lead)
        text = (
            f"Under {system}, {share(fit['moved_share'])} of the slots shown to {wording.people(audit, lead)} would "
            f"have to change category to match {wording.YARDSTICKS[audit.yardstick(lead['experiment'])]}. "
            f"That is at least {share(fit['moved_share_low'])}, against a limit of {wording.setting(lead['allowed'])}."
        )
    elif lead["verdict"] in wording.DISTORTS:
        fit = _fit(audit, lead)
        text = (
            f"Among {wording.people(audit, lead)}, {system} {wording.DISTORTS[lead['verdict']]} each person's taste. "
            f"On a scale where 0 ignores the person and 1 copies their history, it has {slope(fit['taste_slope'])} "
            f"(95% interval {slope(fit['slope_ci_low'])} to {slope(fit['slope_ci_high'])}), and a fair system "
            f"{slope(fit['fair_slope'])} to 1."
        ) + _worse_but_uncertain(audit, fit)
    else:
        text = (
            f"For {wording.people(audit, lead)}, {system} {fault(audit, lead)}: {share(lead['distance'])}, "
            f"against a limit of {wording.setting(lead['allowed'])}."
        )
    if _follows_nobody(audit, lead):
        text += (
            " The lists follow the person little, or not at all."
            if _is_ours(audit, lead)
            else " The lists either are not personalised, or do not belong to these users and items."
        )
    if others and lead["group_attribute"] != "all":
        text += f" The check is also raised for {wording.listed(others)}."
    return f"{text} ({lead['check_name']}: {status(audit, lead)})"


def _worse_but_uncertain(audit: Audit, lead: Row) -> str:
    """A larger group reaches a verdict sooner than a smaller one that is further off."""
    is_flat = lead["slope_verdict"] == "flattened"

    def distance(fit: Row) -> float:
        return fit["fair_slope"] - fit["taste_slope"] if is_flat else fit["taste_slope"] - 1

    fits = [
        fit
        for fit in audit.rows("taste_fit", lead["experiment"], algorithm=lead["algorithm"])
        if fit["slope_verdict"] == "inconclusive"
        and None not in (fit["taste_slope"], fit["fair_slope"])
    ]
    worst = max(fits, key=lambda fit: round(distance(fit), 9), default=lead)
    is_told = lead["group_attribute"] != "all" and distance(worst) > distance(lead)
    return is_told * (
        f" It is further off for {wording.group(worst)}, at {slope(worst['taste_slope'])}, but that could be chance."
    )


def _unserved(audit: Audit, row: Row) -> str:
    system, people, size = wording.system(audit, row), wording.people(audit, row), row["distance"]
    baseline = marked(audit.settings["experiments"][row["experiment"]].get("compare_to") or "")
    own = fetch(rows_where(audit.marts["group_evidence"], **{key: row[key] for key in GROUP}))
    shortfall = own[0]["shortfall"] if own else None
    if shortfall == "empty_lists" or not row["is_worse_than_baseline"]:
        if size == 1:
            return f"{system} gives only empty lists to {people}."
        return f"Under {system}, {people} get a list with any item {share(size)} less often than other users."
    if size == 1:
        return f"{system} gives no slots to {people}, whom {baseline} serves."
    if shortfall == "shorter_lists":
        return f"Under {system}, the lists of {people} hold {share(size)} fewer items than under {baseline}."
    others = "other lists" if audit.is_of_lists(row) else "everyone else"
    return (
        f"Under {system}, {people} lost their share of slots: for each slot of {others}, they get {share(size)} "
        f"fewer than under {baseline}."
    )


def _fit(audit: Audit, check: Row) -> Row:
    [fit] = audit.rows("taste_fit", **{key: check[key] for key in GROUP})
    return fit


def _follows_nobody(audit: Audit, check: Row) -> bool:
    return check["verdict"] == "flattened" and _fit(audit, check)["follows_nobody"]


def _is_ours(audit: Audit, check: Row) -> bool:
    return check["algorithm"] in audit.settings["algorithms"] | audit.settings["rerankers"]


def status(audit: Audit, row: Row) -> str:
    baseline = audit.settings["experiments"][row["experiment"]].get("compare_to")
    notes = {
        f"worse than {marked(baseline or '')}": row["is_worse_than_baseline"],
        "the first run of this check, so its baseline": row["is_baseline"],
        "fails the audit": row["gate_reason"],
        wording.acceptance(row): row["accepted_until"],
    }
    first = "open" if row["status"] == "new" and not audit.has_history else row["status"]
    return ", ".join([first, *(note for note, applies in notes.items() if applies)])
