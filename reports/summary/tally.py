"""Where things stand: what is open, waiting and resolved, what is news, and why that does not fail."""

from collections import Counter

from ..read.data import SYSTEM_CHECKS, Audit, Row, cell_of
from ..text import terms, wording
from ..text.wording import counted, name
from .checks import title
from .lines import Line

_MOST_ALERTS = 5
_WHAT_FAILS = {
    "any": "what is waiting or unconfirmed does not fail",
    "new": "only what is new or worse since the last run fails",
    "regression": "only what is worse than the baseline fails",
}


def counts(audit: Audit) -> list[str]:
    texts = []
    if audit.findings or audit.caller == "project":
        is_whole = audit.has_history or audit.caller == "project"
        texts.append(
            f"Findings on {audit.run['run_at']:%Y-%m-%d}: {statuses(audit, audit.findings, is_whole)}."
            + " A finding is one group that gets clearly too much or too little of one category."
            * bool(audit.findings)
            + " The settings changed since the last run."
            * any(row["has_settings_changed"] for row in audit.findings)
        )
    for check in SYSTEM_CHECKS:
        if rows := [row for row in audit.checks if row["check_name"] == check]:
            texts.append(f"{title(check)}: {statuses(audit, rows)}.")
    for experiment, options in audit.settings["experiments"].items():
        if options.get("compare_to"):
            texts.append(_comparisons(audit, experiment, options["compare_to"]))
    return texts


def statuses(audit: Audit, rows: list[Row], is_whole: bool = False) -> str:
    """Nothing is new without an earlier run. With `is_whole`, a count of 0 is told too."""
    found = Counter(row["status"] for row in rows)
    live = [row for row in rows if row["status"] not in ("pending", "resolved")]
    resolved = [row for row in rows if row["status"] == "resolved"]
    by_settings = "by a change of settings, not of the data"
    totals = {
        "open": (
            len(live),
            {
                "new": found["new"] * audit.has_history,
                "worse": found["worsened"],
                "unconfirmed by this run": found["unconfirmed"],
                "accepted": sum(row["is_accepted"] for row in live),
                by_settings: sum(bool(row.get("is_due_to_settings")) for row in live),
            },
        ),
        "waiting to be confirmed": (found["pending"], {}),
        "resolved": (
            len(resolved),
            {by_settings: sum(bool(row.get("is_due_to_settings")) for row in resolved)},
        ),
    }
    texts = []
    for word, (total, kinds) in totals.items():
        if total or is_whole:
            parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
            texts.append(f"{total:,} {word}" + f" ({parts})" * bool(parts))
    return ", ".join(texts)


def _comparisons(audit: Audit, experiment: str, baseline: str) -> str:
    rows = audit.rows("algorithm_comparisons", experiment)
    found, failing = Counter(row["verdict"] for row in rows), sum(row["is_breach"] for row in rows)
    accepted = sum(row["is_accepted"] for row in rows)
    kinds = {"failing the audit": failing * (failing < found["worse"]), "accepted": accepted}
    parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    notes = {"worse": f" ({parts})" * bool(parts)}
    verdicts = ", ".join(
        f"{found[verdict]:,} {verdict}{notes.get(verdict, '')}"
        for verdict in ("worse", "better", "same", "inconclusive")
        if found[verdict]
    )
    where = f" in {name(experiment)}" * (len(audit.settings["experiments"]) > 1)
    return f"Comparisons with {name(baseline)}{where}, one for each group and category: {verdicts or 'too few users'}."


def alerts(audit: Audit) -> list[Line]:
    """What is news, one finding for each story, with the value that it had before."""
    rows = audit.alerts() if audit.has_history else []
    leads: dict[str, Row] = {}
    leading = set(map(cell_of, audit.stories))
    for row in rows:
        key = row["story_id"] or str(len(leads))
        if key not in leads or cell_of(row) in leading:
            leads[key] = row
    lines = [
        Line(
            row["headline"],
            f"{wording.size(row)} Status: {wording.status(row)}"
            + (f"; story {row['story_id']}." if row["story_id"] else "."),
            "Alert",
        )
        for row in list(leads.values())[:_MOST_ALERTS]
    ]
    if len(rows) > len(lines):
        lines.append(
            Line(f"{counted(len(rows) - len(lines), 'more alert')} in the table findings.")
        )
    return lines


def leniency(audit: Audit) -> str:
    """Why an audit passes although it lists something."""
    rule, worse = audit.policy["fail_on"], audit.regressions
    findings, checks = (
        [row for row in rows if row["status"] != "resolved" and not row["is_accepted"]]
        for rows in (audit.findings, audit.measured_checks())
    )
    if not audit.is_passed or not (worse or findings or checks):
        return ""

    def policy(**values: object) -> str:
        return terms.setting(audit, "policy", values)

    if rule == "none":
        return f"Nothing fails, since no rule is set. For a gate, {policy(fail_on='regression' if worse else 'any')}."
    texts = []
    if worse and rule != "regression":
        texts.append(
            f"Being worse than the baseline does not fail it. For that, {policy(fail_on='regression')}."
        )
    elif worse:
        least = wording.setting(audit.policy["min_share_change"])
        accepted = sum(row["is_accepted"] for row in worse)
        slight = len(worse) - accepted
        reasons = {
            counted(accepted, "is accepted", "are accepted"): accepted,
            f"{counted(slight, 'moves', 'move')} under {least} of the slots (min_share_change)": slight,
        }
        texts.append(f"No worse comparison fails: {', and '.join(filter(reasons.get, reasons))}.")
    if checks and not audit.policy.get("require_evidence"):
        texts.append(
            f"Only findings can fail it. For the other checks too, {policy(require_evidence=True)}."
        )
        checks = []
    if audit.is_baseline:
        texts.append("A first run sets the baseline, so what it finds does not fail it.")
    elif findings or checks:
        texts.append(f"Under this policy, {_WHAT_FAILS[rule]} (fail_on: {rule}).")
    return " ".join(texts)
