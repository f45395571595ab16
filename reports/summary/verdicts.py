"""Each system's own verdict, where an audit has several."""

from datetime import date

from ...settings.checks import CHECKS
from ..read.data import CONFIRMED, FAULTS, Audit, Row, distinct, system_of
from ..text import wording
from .lines import Line

PASSES, FAILS, UNTOLD = "passes", "fails", "has no verdict"
_MOST_NAMED = 12
# Re-ranked lists no longer show these, though the data still has them.
_OF_THE_LOG = ("history_follows_lists", "reversed_scores", "ties_at_the_cut", "unavailable_shown")


def of_system(audit: Audit, experiment: str, algorithm: str) -> str:
    own = [row for row in against(audit, experiment) if row["algorithm"] in (algorithm, None)]
    repair = audit.repair(experiment, algorithm)
    if any(_is_a_fault(row) for row in own):
        return FAILS
    if repair and not repair["is_passed"]:
        return UNTOLD if own else FAILS
    return UNTOLD if own or _doubts_of_the_base(audit, experiment, algorithm) else PASSES


def against(audit: Audit, experiment: str) -> list[Row]:
    """The rows that keep a system from passing. Where old problems fail no run, every open one counts here."""
    findings, checks = [*audit.findings, *audit.regressions], audit.checks
    if _is_as_the_gate(audit):
        rows = [r for r in findings if r["is_breach"]] + [r for r in checks if r["gate_reason"]]
    else:
        hiding = {
            (r["experiment"], r["algorithm"], r["caveat"]): r["can_hide"] for r in audit.caveats
        }
        rows = audit.open_findings() + [
            row
            for row in checks
            if row["status"] in (*CONFIRMED, "open")
            and CHECKS[row["check_name"]].fails_as
            and hiding.get((row["experiment"], row["algorithm"], row["check_name"]), True)
        ]
    return [row for row in rows if row["experiment"] == experiment and not row["is_accepted"]]


def _is_as_the_gate(audit: Audit) -> bool:
    return audit.policy["fail_on"] in ("any", "regression")


def _is_a_fault(row: Row) -> bool:
    """Otherwise it is about the data, or about how much of it there is."""
    return row.get("check_name") in (None, *FAULTS)


def _doubts_of_the_base(audit: Audit, experiment: str, algorithm: str) -> bool:
    """A re-ranker's lists leave out a part of the log. A repair has had an audit of its own, which saw it all."""
    if not (entry := audit.settings["rerankers"].get(algorithm)):
        return False
    if audit.repair(experiment, algorithm):
        base = entry["base"]
        return bool(
            flaw_of_the_log(audit, experiment, base) or last_change(audit, experiment, base)
        )
    return any(
        row["algorithm"] == entry["base"]
        and (not _is_a_fault(row) or row.get("check_name") in ("hidden_split", "unserved_group"))
        and row["check_name"] != "evidence"
        for row in against(audit, experiment)
    )


def flaw_of_the_log(audit: Audit, experiment: str, algorithm: str) -> Row | None:
    """A caveat that blocks a pass, and that re-ranking would hide."""
    names = {
        row.get("check_name") for row in against(audit, experiment) if row["algorithm"] == algorithm
    }
    rows = (row for row in audit.caveats if row["caveat"] in names.intersection(_OF_THE_LOG))
    return next(
        (r for r in rows if (r["experiment"], r["algorithm"]) == (experiment, algorithm)), None
    )


def last_change(audit: Audit, experiment: str, algorithm: str) -> date | None:
    """A repair that is fitted across a change suits the average of the days, and not the system as it is now."""
    days = (
        row["steady_since"]
        for row in audit.stories
        if system_of(row) == (experiment, algorithm)
        and row["state"] in ("open", "pending")
        and not (row["is_accepted"] or audit.is_no_regression(row))
    )
    return max(filter(None, days), default=None)


def lines(audit: Audit) -> list[Line]:
    systems = [
        {"experiment": experiment, "algorithm": algorithm}
        for experiment in audit.settings["experiments"]
        for algorithm in distinct(audit.algorithms(experiment))
    ]
    systems = [own for own in systems if not audit.is_beside_the_point(own)]
    if len({own["algorithm"] for own in systems}) < 2:
        return []
    names: dict[str, list[str]] = {PASSES: [], FAILS: [], UNTOLD: []}
    for own in systems:
        names[of_system(audit, **own)].append(wording.system(audit, own))
    several = {PASSES: "pass", FAILS: "fail", UNTOLD: "have no verdict"}
    clauses = [
        f"{wording.listed(own, _MOST_NAMED)} {several[verdict] if own[1:] else verdict}"
        for verdict, own in names.items()
        if own
    ]
    start = "" if _is_as_the_gate(audit) else "If every open problem counts, "
    return [Line(f"{start}{'; '.join(clauses)}.", label="Each system")]
