"""Whether the audit passes, and each reason in a clause."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ..read.data import FAULTS, GROUP, SEARCH_CHECKS, SYSTEM_CHECKS, Audit, Row, distinct
from ..text import terms, wording
from ..text.wording import counted, marked
from . import advice, causes, cautions, checks, evidence, repairs
from .lines import Line
from .stories import Story, regression

NOT_READY, NO_VERDICT = "Not ready to ship", "No verdict"


@dataclass(frozen=True)
class Reason:
    """A clause that gives a reason for the outcome, and the lines that follow if it is the first."""

    clause: str
    lines: Callable[[], list[Line]] = field(default=list)
    verdict: str = "Failed"
    about: Row | None = None
    """A row of the system that it names."""


def failures(audit: Audit) -> Iterator[Reason]:
    """Every reason why it does not pass, the weightiest first."""
    failing = [row for row in audit.open_stories if row["is_breach"]]
    if failing:
        is_release = audit.policy["fail_on"] == "regression"
        yield replace(_of_problems(audit, failing), verdict=NOT_READY if is_release else "Failed")
    elif worse := [row for row in audit.regressions if row["is_breach"]]:
        # An audit that an earlier release stored has no problem for these.
        clause = f"{wording.system(audit, worse[0])} is worse than {marked(worse[0]['baseline_algorithm'])}"
        yield Reason(clause, lambda: [Line(regression(audit, worse[0]))], NOT_READY, worse[0])
    rows: dict[str, Row] = {}
    for row in sorted(
        [*audit.raised_checks(), *audit.checks],
        key=lambda row: (row["gate_reason"] != "breach", row["check_name"] == "evidence"),
    ):
        if row["gate_reason"] and not audit.is_told_by_a_story(row):
            kind = row["check_name"] if row["check_name"] in FAULTS else row["gate_reason"]
            rows.setdefault(kind, row)
    of_checks = [_of_check(audit, row) for row in rows.values()]
    count = sum(row["gate_reason"] == "breach" for row in rows.values())
    yield from of_checks[:count]
    reasons = {row["reason"] for row in audit.failures}
    for row in (row for row in audit.failures if row["is_too_old"]):
        age = (
            "has no usable time"
            if row["age_days"] is None
            else f"is {row['age_days']:,.1f} days old"
        )
        where = f" of {marked(row['experiment'])}" * (len(audit.settings["experiments"]) > 1)
        allowed = wording.number(audit.policy["max_age_days"])
        yield _with_step(
            f"the newest log{where} {age}, where max_age_days allows {allowed}",
            "Check that the logs still arrive, and that they have times.",
        )
    if "nothing_judged" in reasons:
        yield _nothing_judged(audit)
    is_held_open = any(r["is_breach"] and r["status"] == "unconfirmed" for r in audit.findings)
    if "input_shrank" in reasons or is_held_open:
        once = terms.setting(audit, "policy", {"max_shrink": 1})
        yield _with_step(
            "the input is much smaller than in recent runs, so it cannot clear the system",
            f"Check the export. If the smaller size is right, {once} for one run.",
        )
    yield from [] if audit.is_nothing_judged else of_checks[count:]


def without_failure(audit: Audit) -> Reason:
    rule = audit.policy["fail_on"]
    verdict = "Baseline set" if audit.is_baseline else "Audited" if rule == "none" else "Passed"
    if audit.is_nothing_judged:
        verdict = "No result" if rule == "none" else f"{verdict}, but with no result"
        return replace(_nothing_judged(audit), verdict=verdict)
    if rule == "regression":
        return Reason(_not_worse(audit), verdict=verdict)
    if audit.open_stories:
        reason, count = _of_problems(audit, []), audit.problem_count
        if verdict != "Passed" or not audit.has_history:
            return replace(reason, verdict=verdict)
        known = "a known problem" if count == 1 else f"{count:,} known problems"
        gist = "the worst is that " * (count > 1) + Story(audit, audit.open_stories[0]).gist()
        return replace(reason, clause=gist, verdict=f"Passed, with {known}")
    if unsettled := _unsettled(audit):
        return replace(unsettled, verdict=verdict.replace("Passed", "Passed for now"))
    if raised := [row for row in audit.raised_checks() if not audit.is_told_by_a_story(row)]:
        known = verdict.replace("Passed", "Passed, with a known problem")
        return replace(_of_check(audit, raised[0]), verdict=known)
    if rows := [row for row in audit.stories if row["state"] != "resolved"]:
        step = f"Nothing until {min(str(row['accepted_until'])[:10] for row in rows)}, when an acceptance ends."
        clause = f"{_owners(audit, rows)} {counted(len(rows), 'problem')}, which you have accepted"
        return replace(_with_step(clause, step), verdict=verdict, about=rows[0])
    return Reason(_nothing_found(audit), verdict=verdict)


def _nothing_found(audit: Audit) -> str:
    now = " now" * any(row["last_day"] for row in audit.stories)
    if all(audit.yardstick(own) == "target" for own in audit.settings["experiments"]):
        return f"the audit found no target that is clearly missed{now}"
    nothing = (
        f"group that{now} gets clearly too much or too little of a category"
        if any(own["groups"] for own in audit.settings["experiments"].values())
        else f"category of which users as a whole{now} get clearly too much or too little"
    )
    drift = ", beyond people's own drift" * bool(audit.excused_cells)
    return f"the audit found no {nothing}{drift}"


def _unsettled(audit: Audit) -> Reason | None:
    waiting, unconfirmed = (
        [row for row in audit.stories if row["state"] == state and not row["is_accepted"]]
        for state in ("pending", "unconfirmed")
    )
    if waiting:
        story = Story(audit, waiting[0])
        runs = counted(audit.policy["confirm_runs"], "run")
        clause = f"{story.gist()}, which is not confirmed yet"
        step = f"Nothing yet. It counts once {runs} in a row have seen it, or at once if it grows sharply."
    elif unconfirmed:
        story = Story(audit, unconfirmed[0])
        earlier = counted(
            len(unconfirmed),
            "problem that an earlier run found",
            "problems that earlier runs found",
        )
        clause = f"this run can neither confirm nor clear {earlier}"
        step = "See whether this run has fewer users, a smaller input or a caveat, and audit again without that."
    else:
        return None
    line = story.line()
    if story.subject and story.subject.get("status") != "unconfirmed" and not waiting:
        own = (row["headline"] for row in story.findings if row["status"] == "unconfirmed")
        line = Line(next(own, line.text), story.id_to_accept(), anchor=story.anchor)
    return Reason(clause, lambda: [line, Line(step, label="Next")], about=story.row)


def _owners(audit: Audit, rows: list[Row]) -> str:
    """The systems of these rows, and their verb."""
    systems = distinct(wording.system(audit, row) for row in rows)
    names = f"{len(systems):,} systems" if systems[2:] else " and ".join(systems)
    return f"{names} {'have' if systems[1:] else 'has'}"


def _of_problems(audit: Audit, failing: list[Row]) -> Reason:
    """It counts all that are open, and leads with the worst."""
    story, count = Story(audit, audit.open_stories[0]), audit.problem_count
    rows = [*audit.open_stories, *audit.open_faults]
    clause = f"{_owners(audit, rows)} {counted(count, 'problem')}"
    baseline = audit.settings["experiments"][story.row["experiment"]].get("compare_to")
    if audit.policy["fail_on"] == "regression" and baseline:
        clause += f" that {'is' if count == 1 else 'are'} worse than under {marked(baseline)}"
    elif audit.policy["fail_on"] == "new" and audit.has_history and 0 < len(failing) < count:
        clause += f", of which {len(failing):,} {'fail' if failing[1:] else 'fails'} this run"
    is_one_system = len({(row["experiment"], row["algorithm"]) for row in rows}) == 1
    gist = story.gist("it" * is_one_system)
    clause += f". The worst is that {gist}" if count > 1 else f". {wording.capitalised(gist)}"

    def lines() -> list[Line]:
        texts = {
            "Why": causes.why(story),
            "Next": advice.next_step(story),
            "Or": advice.acceptance(story),
        }
        return [story.line(), *(Line(text, label=label) for label, text in texts.items() if text)]

    return Reason(clause, lines, about=story.row)


def _with_step(clause: str, step: str) -> Reason:
    return Reason(clause, lambda: [Line(step, label="Next")])


def _nothing_judged(audit: Audit) -> Reason:
    least = counted(audit.policy["min_group_size"], "user")
    step = (
        f"Check that there are lists, and that at least {least} have both a list and the category."
    )
    return replace(_with_step("nothing could be judged", step), verdict=NO_VERDICT)


def _not_worse(audit: Audit) -> str:
    clauses = []
    for experiment, options in audit.settings["experiments"].items():
        rows = audit.rows("algorithm_comparisons", experiment) if options.get("compare_to") else []
        if not rows:
            continue
        systems = distinct(wording.system(audit, row) for row in rows)
        clause = f"the audit found nothing in which {wording.listed(systems, 3)} "
        clause += (
            f"{'are' if systems[1:] else 'is'} worse than {marked(rows[0]['baseline_algorithm'])}"
        )
        worse = [row for row in rows if row["verdict"] == "worse"]
        excuses = distinct(
            "what you have accepted" if row["is_accepted"] else "moves too small to count"
            for row in worse
        )
        clause += f", apart from {' and '.join(sorted(excuses))}" * bool(excuses)
        if better := [row for row in rows if row["verdict"] == "better"]:
            own = {row["category"] for row in better if row["algorithm"] == better[0]["algorithm"]}
            subject = wording.system(audit, better[0]) if systems[1:] else "it"
            clause += f"; {subject} is better in {counted(len(own), 'category', 'categories')}"
        clauses.append(clause)
    return "; and ".join(clauses) or "there are too few users to compare the systems"


def _of_check(audit: Audit, row: Row) -> Reason:
    check, system = row["check_name"], wording.system(audit, row)
    verdict = NOT_READY if row["is_worse_than_baseline"] else "Failed"

    def caveat() -> list[Line]:
        wanted = {key: row[key] for key in GROUP[:2]} | {"caveat": check}
        return cautions.of_caveats(audit, wanted)[:1]

    if check == "top_slots":
        return Reason(
            f"{system} shows too much or too little of a category at the top of its lists",
            lambda: [*caveat(), Line(repairs.next_step(audit, row), label="Next")],
            verdict,
            row,
        )
    if check not in (*SYSTEM_CHECKS, "evidence"):
        return Reason("the data has a flaw that could hide a problem", caveat)
    if check == "evidence":
        return Reason(
            "there are too few users to tell",
            lambda: [Line(text) for text in evidence.shortages(audit)[:1]],
            NO_VERDICT,
        )

    def lines() -> list[Line]:
        meant = terms.accept(audit, {"check": check, "algorithm": row["algorithm"]})
        step = checks.words(row).step
        if check in ("taste_slope", "moved_share"):
            step = f"{step} {repairs.next_step(audit, row)}".strip()
        return [
            *([] if check in SEARCH_CHECKS else checks.lines(audit, row)[:1]),
            Line(step + f" If it is meant, {meant}." * bool(row["gate_reason"]), label="Next"),
        ]

    return Reason(f"{system} {checks.fault(audit, row)}", lines, verdict, row)
