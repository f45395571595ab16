"""The first sentences: the outcome and its reason, who is affected, why, and what to do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ...settings.checks import CLEARLY_MORE
from ..read.data import (
    CONFIRMED,
    GROUP,
    SEARCH_CHECKS,
    SYSTEM_CHECKS,
    Audit,
    Row,
    distinct,
    group_of,
    impact,
    is_measured,
    moved,
)
from ..text import terms, wording
from ..text.wording import counted, name
from . import cautions, checks, coverage, evidence, relevance, repairs, scale, searches, verdicts
from .lines import Line
from .stories import Story, treated_differently

_HARDEST, _NOT_READY, _NO_VERDICT = "Hit hardest", "Not ready to ship", "No verdict"


@dataclass(frozen=True)
class Reason:
    """A clause that gives a reason for the outcome, and the lines that follow if it is the first."""

    clause: str
    lines: Callable[[], list[Line]] = field(default=list)
    verdict: str = "Failed"
    """What the outcome is called, if the audit does not pass."""
    about: Row | None = None
    """A row of the system that it names."""


def opening(audit: Audit, names_small_groups: bool = False) -> list[Line]:
    if audit.is_passed:
        verdict, reason = _without_failure(audit)
    else:
        reason = next(
            failures(audit), Reason("the policy is not met, for the reason in the table gate")
        )
        verdict = reason.verdict
    unsized = (row for row in audit.problems if row["problem"] == cautions.UNSIZED)
    let_through = [Line(wording.problem(row), label="Accepted") for row in unsized]
    lines, clause = reason.lines(), reason.clause
    if repair := repairs.alone(audit):
        if audit.is_passed:
            clause, step = repairs.outcome(audit, repair), repairs.serving(audit, repair)
        else:
            step = repairs.what_would_help(audit, repair)
            usual = " ".join(own.text for own in lines if own.label == "Next")
            step = f"{step} {usual.replace(step, '').strip()}".strip()
        told = [own for own in lines if own.label != "Next"]
        lines = [*repairs.lines(audit, repair), *told, Line(step, label="Next")]
    return [
        Line(f"{verdict}: {clause}."),
        *verdicts.lines(audit),
        *(line for line in lines if line.label != "Next"),
        *(
            coverage.lines(audit, names_small_groups)
            if audit.is_passed or verdict == _NO_VERDICT
            else []
        ),
        *scale.lines(audit, reason.about),
        *(scale.excused(audit) if audit.is_passed else []),
        *relevance.lines(audit, reason.about),
        *(line for line in lines if line.label == "Next" and line.text),
        *let_through,
    ]


def failures(audit: Audit) -> Iterator[Reason]:
    """Every reason why it does not pass, the weightiest first."""
    if worse := [row for row in audit.regressions if row["is_breach"]]:
        yield _worse(audit, worse)
    breaches = [row for row in audit.findings if row["is_breach"]]
    if found := [row for row in breaches if row["status"] in CONFIRMED and is_measured(row)]:
        yield _found(audit, found, _news(audit, found))
    failing: dict[str, Row] = {}
    for row in sorted(
        [*audit.raised_checks(), *audit.checks],
        key=lambda row: (row["gate_reason"] != "breach", row["check_name"] == "evidence"),
    ):
        if row["gate_reason"]:
            failing.setdefault(
                row["check_name"] if row["check_name"] in SYSTEM_CHECKS else row["gate_reason"], row
            )
    of_checks = [_of_check(audit, row) for row in failing.values()]
    count = sum(row["gate_reason"] == "breach" for row in failing.values())
    yield from of_checks[:count]
    reasons = {row["reason"] for row in audit.failures}
    for row in (row for row in audit.failures if row["is_too_old"]):
        age = (
            "has no usable time"
            if row["age_days"] is None
            else f"is {row['age_days']:,.1f} days old"
        )
        where = f" of {name(row['experiment'])}" * (len(audit.settings["experiments"]) > 1)
        allowed = wording.number(audit.policy["max_age_days"])
        yield _with_step(
            f"the newest log{where} {age}, where max_age_days allows {allowed}",
            "Check that the logs still arrive, and that they have times.",
        )
    if "nothing_judged" in reasons:
        yield _nothing_judged(audit)
    if "input_shrank" in reasons or len(breaches) > len(found):
        once = terms.setting(audit, "policy", {"max_shrink": 1})
        yield _with_step(
            "the input is much smaller than in recent runs, so it cannot clear the system",
            f"Check the export. If the smaller size is right, {once} for one run.",
        )
    yield from [] if audit.is_nothing_judged else of_checks[count:]


def _without_failure(audit: Audit) -> tuple[str, Reason]:
    rule = audit.policy["fail_on"]
    live = [row for row in audit.findings if row["status"] != "resolved"]
    verdict = "Baseline set" if audit.is_baseline else "Audited" if rule == "none" else "Passed"
    for_now = "Passed for now" if verdict == "Passed" else verdict
    if audit.is_nothing_judged:
        verdict = "No result" if rule == "none" else f"{verdict}, but with no result"
        return verdict, _nothing_judged(audit)
    if rule == "regression":
        return verdict, _not_worse(audit)
    if audit.regressions and rule == "none":
        return verdict, _worse(audit, audit.regressions)
    confirmed = [row for row in live if row["status"] in CONFIRMED and is_measured(row)]
    if rows := [row for row in confirmed if not row["is_accepted"]]:
        is_known = verdict == "Passed" and audit.has_history
        return f"{verdict}, with a known problem" if is_known else verdict, _found(audit, rows)
    if rows := [row for row in live if row["status"] == "pending" and not row["is_accepted"]]:
        runs = counted(audit.policy["confirm_runs"], "run")
        step = f"Nothing yet. It counts once {runs} in a row have seen it, or at once if it grows sharply."
        reason = _found(audit, rows, ", which is not confirmed yet", step)
        return for_now, reason
    if rows := [row for row in live if row["status"] == "unconfirmed" and not row["is_accepted"]]:
        earlier = counted(
            len(rows), "problem that an earlier run found", "problems that earlier runs found"
        )
        step = "See whether this run has fewer users, a smaller input or a caveat, and audit again without that."
        reason = _found(audit, rows, "", step)
        clause = f"this run can neither confirm nor clear {earlier}"
        return for_now, replace(reason, clause=clause)
    if confirmed:
        step = f"Nothing until {min(str(row['accepted_until'])[:10] for row in confirmed)}, when an acceptance ends."
        return verdict, _found(audit, confirmed, ", which you have accepted", step)
    if raised := audit.raised_checks():
        reason = _of_check(audit, raised[0])
        return f"{verdict}, with a known problem" if verdict == "Passed" else verdict, reason
    if live:
        return verdict, Reason("whatever earlier runs found and is still open has been accepted")
    if all(audit.yardstick(own) == "target" for own in audit.settings["experiments"]):
        return verdict, Reason("the audit found no target that is clearly missed")
    nothing = (
        "group that gets clearly too much or too little of a category"
        if any(own["groups"] for own in audit.settings["experiments"].values())
        else "category of which users as a whole get clearly too much or too little"
    )
    drift = ", beyond people's own drift" * bool(audit.excused_cells)
    return verdict, Reason(f"the audit found no {nothing}{drift}")


def _with_step(clause: str, step: str) -> Reason:
    return Reason(clause, lambda: [Line(step, label="Next")])


def _nothing_judged(audit: Audit) -> Reason:
    least = counted(audit.policy["min_group_size"], "user")
    step = (
        f"Check that there are lists, and that at least {least} have both a list and the category."
    )
    return replace(_with_step("nothing could be judged", step), verdict=_NO_VERDICT)


def _extent(audit: Audit, rows: list[Row], lead: Row) -> str:
    """In how many categories the lead's system has such rows, and which other systems have any."""
    own = {row["category"] for row in rows if _system(row) == _system(lead)}
    others = distinct(wording.system(audit, row) for row in rows if _system(row) != _system(lead))
    total = audit.category_count(*_system(lead))
    names = f"{len(others):,} other systems" if len(others) > 2 else " and ".join(others)
    also = f"; the same goes for {names}, in at least one" if others else ""
    where = f"{len(own):,} of {total:,} categories" if total > 1 else wording.category(audit, lead)
    return f"in {where}{also}"


def _system(row: Row) -> tuple[str, str]:
    return row["experiment"], row["algorithm"]


def _is_hardest(lead: Row, rows: list[Row], size: Callable[[Row], float]) -> bool:
    others = [
        size(r) for r in rows if _system(r) == _system(lead) and group_of(r) != group_of(lead)
    ]
    return lead["group_attribute"] != "all" and size(lead) >= CLEARLY_MORE * max(others, default=0)


def _news(audit: Audit, rows: list[Row]) -> str:
    if audit.policy["fail_on"] != "new" or not audit.has_history:
        return ""
    if all(row["status"] in ("new", "worsened") for row in rows):
        return ". That is new or worse since the last run"
    return ". Some of that was accepted, but has grown or is past its date"


def _found(audit: Audit, rows: list[Row], ending: str = "", step: str = "") -> Reason:
    """`rows` are findings, largest first."""
    ids = {row["story_id"] for row in rows}
    story = next((Story(audit, row) for row in audit.stories if row["story_id"] in ids), None)
    if story and story.subject not in rows:
        story = Story(
            audit, story.row, next(r for r in rows if r["story_id"] == story.row["story_id"])
        )
    lead = story.subject if story else rows[0]
    fault = "shows some users clearly too much or too little"
    if audit.yardstick(lead["experiment"]) == "target":
        fault = "misses its target" + " for some users" * (lead["group_attribute"] != "all")
    if lead["status"] == "pending":
        fault = (
            fault.replace("shows", "seems to show")
            .replace("misses", "seems to miss")
            .replace(" clearly", "")
        )

    def lines() -> list[Line]:
        anchor = f"story-{story.row['story_id']}" if story else "explore"
        if not is_measured(lead):
            return [Line(lead["headline"], anchor=anchor), Line(step, label="Next")]
        is_open = lead["status"] in CONFIRMED
        is_hardest = is_open and _is_hardest(
            lead, audit.open_findings(), lambda row: abs(moved(row))
        )
        detail = f"{wording.size(lead)} {searches.since(audit, lead)}".strip()
        detail += story.id_to_accept() if story else ""
        if lead["accepted_until"]:
            detail += f" ({wording.capitalised(wording.acceptance(lead))})"
        why, advice = (story.cause(), step or story.next_step()) if story else ("", step)
        return [
            Line(lead["headline"], detail, _HARDEST * is_hardest, anchor),
            *[Line(why, label="Why")] * bool(why),
            *[Line(advice, label="Next")] * bool(advice),
        ]

    extent = _extent(audit, rows, lead)
    return Reason(f"{wording.system(audit, lead)} {fault} {extent}{ending}", lines, about=lead)


def _difference(comparison: Row) -> float:
    return round(abs(comparison["share_difference"] or 0), 9)


def _worse(audit: Audit, rows: list[Row]) -> Reason:
    """A group leads where the change is clearly larger for it than any is for everyone."""
    own = [row for row in rows if _system(row) == _system(rows[0])]
    general = max((_difference(row) for row in own if row["group_attribute"] == "all"), default=0)
    named = [
        r
        for r in own
        if _difference(r) >= CLEARLY_MORE * general and "(unknown)" not in r["user_group"]
    ]

    def is_gain(row: Row) -> bool:
        return (row["share_difference"] or 0) > 0

    lead = max(named or own, key=lambda row: (impact(row), is_gain(row)))
    baseline = name(lead["baseline_algorithm"])

    def lines() -> list[Line]:
        is_hardest = _is_hardest(lead, audit.regressions, _difference)
        causes = audit.cell(lead, "disparity_causes") if lead["group_attribute"] != "all" else None
        why = treated_differently(audit, causes) if causes else ""
        meant = terms.accept(audit, {"algorithm": lead["algorithm"]})
        step = (
            f"Find what {name(lead['algorithm'])} does differently from {baseline} with "
            f"{wording.category(audit, lead)}."
            + f" If the whole change is meant, {meant}."
            * lead["is_breach"]
        )
        return [
            regression(audit, lead, is_hardest),
            *[Line(why, label="Why")] * bool(why),
            Line(step, label="Next"),
        ]

    extent = _extent(audit, rows, lead)
    return Reason(
        f"{wording.system(audit, lead)} is worse than {baseline} {extent}", lines, _NOT_READY, lead
    )


def regression(audit: Audit, row: Row, is_hardest: bool = False) -> Line:
    now, before = (
        audit.cell(row, algorithm=row[key]) for key in ("algorithm", "baseline_algorithm")
    )
    baseline = name(row["baseline_algorithm"])
    if not (now and before):  # One arm's users never met the category.
        who = f"for {wording.people(audit, row)} in {wording.category(audit, row)}"
        return Line(
            f"Under {wording.system(audit, row)}, it is worse {who} than under {baseline}.",
            anchor="explore",
        )
    text = (
        f"For {wording.people(audit, row)}, {wording.category(audit, row)} is {wording.shown(before)} of what "
        f"{baseline} shows, {wording.shown(now)} of what {wording.system(audit, row)} shows, "
        f"{wording.beside(audit, now)}."
    )
    details = [
        f"The users of {baseline} are owed {wording.expected(before)}."
        * (wording.expected(before) != wording.expected(now)),
        f"That rests on {counted(row['user_count'], 'user')}.",
        searches.since(audit, row),
        "This is accepted." * row["is_accepted"],
    ]
    return Line(text, " ".join(filter(None, details)), _HARDEST * is_hardest, "explore")


def _not_worse(audit: Audit) -> Reason:
    if rows := audit.regressions:
        reason = _worse(audit, rows)
        return Reason(
            f"{reason.clause}, but only where it is accepted or very slight",
            lambda: reason.lines()[:1],
            about=reason.about,
        )
    clauses = []
    for experiment, options in audit.settings["experiments"].items():
        rows = audit.rows("algorithm_comparisons", experiment) if options.get("compare_to") else []
        if not rows:
            continue
        systems = distinct(wording.system(audit, row) for row in rows)
        clause = f"the audit found nothing in which {wording.listed(systems, 3)} "
        clause += (
            f"{'are' if systems[1:] else 'is'} worse than {name(rows[0]['baseline_algorithm'])}"
        )
        if better := [row for row in rows if row["verdict"] == "better"]:
            subject = wording.system(audit, better[0]) if systems[1:] else "it"
            clause += f"; {subject} is better {_extent(audit, better, better[0])}"
        clauses.append(clause)
    return Reason("; and ".join(clauses) or "there are too few users to compare the systems")


def _of_check(audit: Audit, row: Row) -> Reason:
    check, system = row["check_name"], wording.system(audit, row)
    if check not in (*SYSTEM_CHECKS, "evidence"):
        return Reason(
            "the data has a flaw that could hide a problem",
            lambda: [
                *cautions.of_caveats(
                    audit, {key: row[key] for key in GROUP[:2]} | {"caveat": check}
                )[:1],
                *(
                    [Line(repairs.next_step(audit, row), label="Next")]
                    if check == "top_slots"
                    else []
                ),
            ],
        )
    if check == "evidence":
        return Reason(
            "there are too few users to tell",
            lambda: [Line(text) for text in evidence.shortages(audit)[:1]],
            _NO_VERDICT,
        )

    def lines() -> list[Line]:
        if check in SEARCH_CHECKS:
            found = (searches.split_lines if check == "hidden_split" else searches.step_lines)(
                audit
            )
            return [
                own
                for line in found[:1]
                for own in (replace(line, step=""), Line(line.step, label="Next"))
                if own.text
            ]
        meant = terms.accept(audit, {"check": check, "algorithm": row["algorithm"]})
        step = checks.words(row).step
        if check in ("taste_slope", "moved_share"):
            step = f"{step} {repairs.next_step(audit, row)}".strip()
        return [
            *checks.lines(audit, row)[:1],
            Line(step + f" If it is meant, {meant}." * bool(row["gate_reason"]), label="Next"),
        ]

    verdict = _NOT_READY if row["is_worse_than_baseline"] else "Failed"
    return Reason(f"{system} {checks.fault(audit, row)}", lines, verdict, row)
