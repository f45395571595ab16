"""The first sentences: may we ship, what is wrong, is that a lot, does it hurt anyone, and what now?"""

from collections.abc import Callable
from itertools import islice

from ..read.data import Audit, cell_of, distinct
from ..text import wording
from ..text.wording import change, counted
from . import cautions, checks, coverage, relevance, repairs, scale, verdicts
from .lines import Line
from .outcomes import NO_VERDICT, Reason, failures, without_failure
from .stories import DUE_TO_SETTINGS, Story, leading_stories

_MOST_TOLD = 3


def opening(audit: Audit, names_small_groups: bool = False) -> list[Line]:
    unexplained = Reason("the policy is not met, for the reason in the table gate")
    reason, *further = (
        [without_failure(audit)] if audit.is_passed else list(failures(audit)) or [unexplained]
    )
    lines, clause = reason.lines(), reason.clause
    step = " ".join(line.text for line in lines if line.label == "Next")
    last = [line for line in lines if line.label == "Or"]
    lines = [line for line in lines if line.label not in ("Next", "Or")]
    if repair := repairs.alone(audit):
        lines = [*repairs.lines(audit, repair), *lines]
        if audit.is_passed:
            clause, step = repairs.outcome(audit, repair), repairs.serving(audit, repair)
        else:
            first = repairs.what_would_help(audit, repair)
            step = f"{first} {step.replace(first, '').strip()}".strip()
    told = {line.anchor for line in lines}
    is_covered = audit.is_passed or reason.verdict == NO_VERDICT
    return [
        Line(f"{reason.verdict}: {clause}."),
        *verdicts.lines(audit),
        *lines,
        *_other_problems(audit, told),
        *_further(audit, reason, further),
        *_accepted(audit),
        *_closed(audit),
        *(coverage.lines(audit, names_small_groups) if is_covered else []),
        *scale.lines(audit, reason.about),
        *(scale.excused(audit) if audit.is_passed else []),
        *relevance.lines(audit, reason.about),
        *[Line(step, label="Next")] * bool(step),
        *last,
    ]


def _other_problems(audit: Audit, told: set[str]) -> list[Line]:
    """Where only news fails, each piece of it has its figures."""
    stories = [Story(audit, row) for row in audit.open_stories]
    untold = [story for story in stories if story.anchor not in told]
    is_news = audit.policy["fail_on"] == "new"
    news = [story for story in untold if is_news and story.row["is_breach"]][:_MOST_TOLD]
    told = told | {story.anchor for story in news}
    in_order = {story.anchor: story for story in [*leading_stories(audit), *untold]}
    rest = [story for anchor, story in in_order.items() if anchor not in told][:_MOST_TOLD]
    parts = [story.in_short() for story in rest]
    if more := len(untold) - len(news) - len(rest):
        parts.append(f"{more:,} more")
    label = "Other problems" if len(untold) < len(stories) else "Problems"
    return [
        *(story.line("Fails this run") for story in news),
        *[Line(f"{wording.capitalised('; '.join(parts))}.", label=label, anchor="stories")]
        * bool(parts),
    ]


def _further(audit: Audit, first: Reason, further: list[Reason]) -> list[Line]:
    """Its other reasons to fail, and the faults of a system that has a problem in its mix too."""
    faults = (
        f"{wording.system(audit, row)} {checks.fault(audit, row)}"
        for row in audit.raised_checks()
        if checks.is_told_in_short(audit, row)
    )
    others = (
        "some groups or systems have too few users for a verdict"
        if own.verdict == NO_VERDICT
        else own.clause
        for own in further
    )
    clauses = distinct([first.clause, *others, *islice(faults, 1)])[1:]
    return [Line(f"{wording.capitalised('; '.join(clauses))}.", label="Also")] * bool(clauses)


def _accepted(audit: Audit) -> list[Line]:
    stories = [
        Story(audit, row)
        for row in audit.stories
        if row["is_accepted"] and row["state"] != "resolved" and not audit.is_no_regression(row)
    ]
    unsized = (row for row in audit.problems if row["problem"] == cautions.UNSIZED)
    return [
        *_first_few(stories, "Accepted", lambda own: f"{own.in_short()}. {own.standing()}"),
        *(Line(wording.problem(row), label="Accepted") for row in unsized),
    ]


def _closed(audit: Audit) -> list[Line]:
    """A problem stays in the table while any finding of it is listed, but its end is told once."""
    stories = [
        Story(audit, row)
        for row in audit.stories
        if row["state"] == "resolved" and not audit.is_no_regression(row)
    ]
    return _first_few([own for own in stories if not _was_told(own)], "Resolved", _ending)


def _was_told(story: Story) -> bool:
    is_listed = any(cell_of(row) == cell_of(story.row) for row in story.findings)
    return story.row["found_as"] == "disparity" and not is_listed


def _ending(story: Story) -> str:
    subject = story.subject or {}
    if story.row["found_as"] == "spike":
        return f"{story.in_short()}."
    was, now = subject.get("previous_excess_disparity"), subject.get("excess_disparity")
    texts = [
        f"{story.in_short(with_size=False)}.",
        f"It went from {change(was)} to {change(now)}." * (None not in (was, now)),
        DUE_TO_SETTINGS * bool(subject.get("is_due_to_settings")),
    ]
    return " ".join(filter(None, texts))


def _first_few(stories: list[Story], label: str, tell: Callable[[Story], str]) -> list[Line]:
    lines = [
        Line(wording.capitalised(tell(story)).strip(), story.id_to_accept(), label, story.anchor)
        for story in stories[:_MOST_TOLD]
    ]
    more = counted(len(stories) - len(lines), "more problem")
    return lines + [Line(f"{more}.", label=label, anchor="stories")] * (len(stories) > len(lines))
