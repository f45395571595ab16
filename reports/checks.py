"""What the taste slope and the moved share found, in words."""

from collections import defaultdict

from . import wording
from .data import GROUP, Audit, Row
from .wording import name, share, slope

_MOST_TOLD = 3


def sentences(audit: Audit) -> list[str]:
    """One for each algorithm and fault, led by everyone or else by the clearest group. Those that fail come first."""
    faults = defaultdict(list)
    for row in audit.raised_checks():
        faults[row["experiment"], row["algorithm"], row["verdict"]].append(row)
    texts = [_sentence(audit, rows) for rows in list(faults.values())[:_MOST_TOLD]]
    if len(faults) > _MOST_TOLD:
        texts.append(f"The table checks has {len(faults) - _MOST_TOLD:,} more like these.")
    return texts


def _sentence(audit: Audit, rows: list[Row]) -> str:
    alike = (row for row in rows if row["gate_reason"] == rows[0]["gate_reason"])
    lead = next((row for row in alike if row["group_attribute"] == "all"), rows[0])
    others = [wording.group(row) for row in rows if row is not lead]
    [fit] = audit.rows("taste_fit", **{key: lead[key] for key in GROUP})
    system, also = (
        wording.system(audit, lead),
        f" So it does for {wording.listed(others)}." if others else "",
    )
    if lead["check_name"] == "moved_share":
        text = (
            f"{system} gives {share(fit['moved_share'])} of the slots for {wording.group(lead)} to other "
            f"categories than they chose: at least {share(fit['moved_share_low'])}, against a limit of "
            f"{wording.setting(lead['allowed'])}."
        )
        text += f" The limit is also passed for {wording.listed(others)}." if others else ""
    else:
        text = (
            f"{system} {wording.DISTORTS[lead['verdict']]} each person's taste, for "
            f"{wording.group(lead)}: its taste slope is {slope(fit['taste_slope'])} (95% interval "
            f"{slope(fit['slope_ci_low'])} to {slope(fit['slope_ci_high'])}), where a fair system has "
            f"{slope(fit['reliability'])} to 1.{also}"
        )
        if fit["slope_ci_low"] <= lead["allowed"] and fit["taste_slope"] < fit["reliability"] / 2:
            is_ours = (
                lead["algorithm"] in audit.settings["algorithms"] | audit.settings["rerankers"]
            )
            text += (
                " The lists follow the person little, or not at all."
                if is_ours
                else " The lists either are not personalised, or do not belong to these users and items."
            )
    return f"{text} ({lead['check_name']}: {status(audit, lead)})"


def status(audit: Audit, row: Row) -> str:
    baseline = audit.settings["experiments"][row["experiment"]].get("compare_to")
    notes = {
        f"worse than {name(baseline or '')}": row["is_worse_than_baseline"],
        "the first run of this check, so its baseline": row["is_baseline"],
        "breaches the policy": row["gate_reason"],
        wording.acceptance(row): row["accepted_until"],
    }
    return ", ".join([row["status"], *(note for note, applies in notes.items() if applies)])
