"""What the taste slope, the moved share and the groups' shares of slots showed, in words."""

from collections import defaultdict

from . import wording
from .data import GROUP, SEARCH_CHECKS, Audit, Row
from .wording import name, share, slope

_MOST_TOLD = 3


def sentences(audit: Audit) -> list[str]:
    """One for each algorithm, fault and status, led by everyone or the clearest group. Breaches come first."""
    faults = defaultdict(list)
    for row in audit.raised_checks():
        if row["check_name"] not in SEARCH_CHECKS:  # Those are told with their slices and days.
            kind = row["check_name"], row["verdict"], status(audit, row)
            faults[row["experiment"], row["algorithm"], kind].append(row)
    texts = [_sentence(audit, rows) for rows in list(faults.values())[:_MOST_TOLD]]
    if len(faults) > _MOST_TOLD:
        texts.append(f"The table checks has {len(faults) - _MOST_TOLD:,} more like these.")
    return texts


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
    others = [wording.group(row) for row in rows if row is not lead]
    system = wording.system(audit, lead)
    if lead["check_name"] == "unserved_group":
        baseline = name(audit.settings["experiments"][lead["experiment"]]["compare_to"])
        others_slots = "other lists" if audit.is_of_lists(lead) else "everyone else"
        text = (
            f"{system} gives no slots to {wording.people(lead)}, whom {baseline} serves."
            if lead["distance"] == 1
            else f"Under {system}, {wording.people(lead)} lost their share of slots: for each slot of "
            f"{others_slots}, they get {share(lead['distance'])} fewer than under {baseline}."
        )
    elif lead["check_name"] == "moved_share":
        fit = _fit(audit, lead)
        text = (
            f"Under {system}, {share(fit['moved_share'])} of the slots shown to {wording.people(lead)} would "
            f"have to change category to match {wording.YARDSTICKS[audit.yardstick(lead['experiment'])]}. "
            f"That is at least {share(fit['moved_share_low'])}, against a limit of {wording.setting(lead['allowed'])}."
        )
    else:
        fit = _fit(audit, lead)
        text = (
            f"{system} {wording.DISTORTS[lead['verdict']]} each person's taste, for "
            f"{wording.group(lead)}: its taste slope is {slope(fit['taste_slope'])} (95% interval "
            f"{slope(fit['slope_ci_low'])} to {slope(fit['slope_ci_high'])}), where a fair system has "
            f"{slope(fit['reliability'])} to 1."
        )
    if _follows_nobody(audit, lead):
        text += (
            " The lists follow the person little, or not at all."
            if _is_ours(audit, lead)
            else " The lists either are not personalised, or do not belong to these users and items."
        )
    text += f" The check is also raised for {wording.listed(others)}." if others else ""
    return f"{text} ({lead['check_name']}: {status(audit, lead)})"


def _fit(audit: Audit, check: Row) -> Row:
    [fit] = audit.rows("taste_fit", **{key: check[key] for key in GROUP})
    return fit


def _follows_nobody(audit: Audit, check: Row) -> bool:
    if check["verdict"] != "flattened":
        return False
    fit = _fit(audit, check)
    return fit["slope_ci_low"] <= check["allowed"] and fit["taste_slope"] < fit["reliability"] / 2


def _is_ours(audit: Audit, check: Row) -> bool:
    return check["algorithm"] in audit.settings["algorithms"] | audit.settings["rerankers"]


def status(audit: Audit, row: Row) -> str:
    baseline = audit.settings["experiments"][row["experiment"]].get("compare_to")
    notes = {
        f"worse than {name(baseline or '')}": row["is_worse_than_baseline"],
        "the first run of this check, so its baseline": row["is_baseline"],
        "breaches the policy": row["gate_reason"] == "breach",
        "fails the audit": row["gate_reason"] not in (None, "breach"),
        wording.acceptance(row): row["accepted_until"],
    }
    return ", ".join([row["status"], *(note for note, applies in notes.items() if applies)])
