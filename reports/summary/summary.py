"""What every output says: the page, a notebook, a terminal, summary.md and findings.json."""

from dataclasses import dataclass

from ..read.data import SEARCH_CHECKS, Audit, Row, distinct, moved
from ..text import wording
from ..text.wording import counted, name
from . import cautions, checks, evidence, opening, provenance, scale, searches, tally, yardsticks
from .lines import Line
from .stories import leading_stories

_MOST_TOLD = 3


@dataclass(frozen=True)
class Summary:
    audit: Audit
    opening: list[Line]
    """The outcome comes first."""
    notices: list[str]
    trust: str
    cautions: list[Line]
    standing: list[Line]
    stories: list[Line]
    others: list[Line]
    repairs: list[Line]
    reading: str
    scope: str
    by_kind: dict[str, list[Line]]
    """For programs: all of each kind, also what the opening has told."""

    @classmethod
    def of(cls, audit: Audit, names_small_groups: bool = False) -> "Summary":
        """What is passed on names no group under min_group_size, since its label could point to a person."""
        first, doubts = opening.opening(audit, names_small_groups), cautions.cautions(audit)
        told = {line.text for line in first}
        anchors = {line.anchor for line in first}

        def untold(lines: list[Line]) -> list[Line]:
            return [line for line in lines if not any(line.text in text for text in told)]

        unjudged = [
            *map(Line, evidence.shortages(audit) + evidence.passed_over(audit, names_small_groups))
        ]
        splits, steps = untold(searches.split_lines(audit)), untold(searches.step_lines(audit))
        of_people = untold(checks.lines(audit))
        if also := _in_brief(
            audit, first, bool(splits), bool(steps), bool(of_people), bool(untold(unjudged))
        ):
            first.append(Line(f"{'; '.join(also)}.", label="Also", anchor="more"))
        further = [
            f"It also fails because {reason.clause}."
            for reason in list(opening.failures(audit))[1:]
        ]
        standing = [
            *distinct(further),
            *tally.counts(audit),
            *filter(None, [tally.leniency(audit)]),
        ]
        notices, alerts, leading = cautions.notices(audit), tally.alerts(audit), headlines(audit)
        of_yardsticks = list(map(Line, yardsticks.sentences(audit)))
        return cls(
            audit,
            first,
            notices,
            cautions.trust(audit, doubts),
            untold(doubts),
            [*map(Line, standing), *untold(alerts)],
            [
                line
                for line in untold(leading)
                if line.anchor == "explore" or line.anchor not in anchors
            ],
            [
                *of_yardsticks,
                *splits,
                *steps,
                *of_people,
                *untold(unjudged),
                *untold(list(map(Line, scale.gaps(audit)))),
                *untold(scale.excused(audit)),
                *map(Line, filter(None, [wording.seeds(audit)])),
            ],
            [
                Line(wording.problem(row), label=row["experiment"] or row["input_name"])
                for row in audit.problems
                if row["problem"] not in (*cautions.WARNED_PROBLEMS, cautions.UNSIZED)
                and not (row["problem"] == "no_groups" and audit.is_passed)
            ],
            provenance.reading(audit),
            _scope(audit),
            {
                "warnings": [*map(Line, notices), *doubts],
                "headlines": leading,
                "alerts": alerts,
                "evidence": unjudged,
                "yardsticks": of_yardsticks,
                "opening": first,
            },
        )

    def sections(self) -> dict[str, list[Line]]:
        """What follows the opening, under its headings."""
        sections = {
            f"Can the data be trusted? {self.trust}": self.cautions,
            "Where things stand": self.standing,
            "What else was found": [*self.stories, *self.others],
            "What was dropped, merged or assumed": self.repairs,
        }
        return {
            title: lines for title, lines in sections.items() if lines or lines is self.cautions
        }


def headlines(audit: Audit) -> list[Line]:
    """What matters most. Regressions answer a direct question, so they come first, one for each category."""
    worse: dict[tuple, Row] = {}
    for row in audit.regressions:
        worse.setdefault((row["experiment"], row["algorithm"], row["category"]), row)
    lines = [opening.regression(audit, row) for row in list(worse.values())[:_MOST_TOLD]]
    return lines + [
        Line(
            story.subject["headline"],
            story.detail(with_cause=True) + story.id_to_accept(),
            anchor=f"story-{story.row['story_id']}",
        )
        for story in leading_stories(audit)
        if (story.row["experiment"], story.row["algorithm"], story.row["category"]) not in worse
    ]


def _in_brief(
    audit: Audit,
    first: list[Line],
    has_split: bool,
    has_step: bool,
    has_check: bool,
    has_unjudged: bool,
) -> list[str]:
    """A clause for each kind of thing that the opening has not told."""
    clauses, told = [], " ".join(map(str, first))
    if not any(line.anchor.startswith(("story", "explore")) for line in first):
        for row in (
            story.subject for story in leading_stories(audit)[:1] if not story.row["is_accepted"]
        ):
            what = f"too {'much' if moved(row) > 0 else 'little'} {wording.category(audit, row)}"
            who = (
                "overall" if row["group_attribute"] == "all" else f"to {wording.people(audit, row)}"
            )
            clauses.append(f"{wording.system(audit, row)} shows {what} {who}")
    raised = [
        row
        for row in audit.raised_checks()
        if not (
            row["check_name"] in SEARCH_CHECKS
            or row["is_accepted"]
            or audit.is_beside_the_point(row)
        )
    ]
    faults = (
        f"{wording.system(audit, row)} {checks.fault(audit, row)}" for row in raised if has_check
    )
    clauses += [clause for clause in faults if clause not in told][:1]
    if has_step and str((step := searches.steps(audit)[0])["first_day"]) not in told:
        clauses.append(f"{wording.system(audit, step)} changed on {step['first_day']}")
    if has_split and f"With {wording.group(split := searches.splits(audit)[0])}," not in told:
        what = f"too {'much' if moved(split) > 0 else 'little'} {wording.category(audit, split)}"
        clauses.append(f"there is {what} with {wording.group(split)}")
    for row in [
        row for own in audit.settings["experiments"] for row in yardsticks.much_unshown(audit, own)
    ][:1]:
        unshown = counted(row["unshown_category_count"], "category", "categories")
        clauses.append(f"{wording.system(audit, row)} never shows {unshown}")
    return clauses + ["some users could not be judged"] * has_unjudged


def _scope(audit: Audit) -> str:
    names = list(audit.settings["experiments"])
    parts = [
        f"{name(own)}: " * (len(names) > 1) + provenance.scope(audit, own)
        for own in names[:_MOST_TOLD]
    ]
    parts += [counted(len(names) - _MOST_TOLD, "more experiment")] * (len(names) > _MOST_TOLD)
    return f"Audited on {audit.run['run_at']:%Y-%m-%d}: {'; '.join(parts)}."
