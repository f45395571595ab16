"""How many findings are open, waiting and resolved, and why what is listed does not fail."""

from collections import Counter

from ..read.data import Audit, Row
from ..text import terms, wording
from ..text.wording import counted

_WHAT_FAILS = {
    "any": "what is waiting or unconfirmed does not fail",
    "new": "only what is new or worse since the last run fails",
    "regression": "only what is worse than the baseline fails",
}


def statuses(audit: Audit, rows: list[Row]) -> str:
    """Nothing is new without an earlier run."""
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
        if total:
            parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
            texts.append(f"{total:,} {word}" + f" ({parts})" * bool(parts))
    return ", ".join(texts)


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
