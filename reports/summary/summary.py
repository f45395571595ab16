"""What every output says: the page, a notebook, a terminal, summary.md and findings.json."""

from dataclasses import dataclass, replace

from ..read.data import Audit, Row
from ..text import wording
from ..text.wording import counted, marked
from . import causes, cautions, checks, evidence, opening, provenance, scale, tally, yardsticks
from .lines import Line
from .stories import MOST_LEADING, Story, leading_stories

_MOST_TOLD = 3


@dataclass(frozen=True)
class Summary:
    audit: Audit
    opening: list[Line]
    """The outcome comes first."""
    notices: list[str]
    trust: str
    cautions: list[Line]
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

        def untold(lines: list[Line]) -> list[Line]:
            return [line for line in lines if not any(line.text in text for text in told)]

        untold_doubts = untold(doubts)
        unjudged = [
            *map(Line, evidence.shortages(audit) + evidence.passed_over(audit, names_small_groups))
        ]
        notices, of_yardsticks = (
            cautions.notices(audit),
            list(map(Line, yardsticks.sentences(audit))),
        )
        news = [row for row in audit.open_stories if audit.has_history and _is_news(audit, row)]
        return cls(
            audit,
            first,
            notices,
            cautions.trust(audit, untold_doubts),
            untold_doubts,
            [
                *of_yardsticks,
                *untold(checks.lines(audit)),
                *_shared_with_the_baseline(audit),
                *untold(unjudged),
                *untold(scale.excused(audit)),
                *map(Line, filter(None, [tally.leniency(audit), wording.seeds(audit)])),
            ],
            [
                Line(wording.problem(row), label=_place(audit, row))
                for row in audit.problems
                if row["problem"] not in (*cautions.WARNED_PROBLEMS, cautions.UNSIZED)
                and not (row["problem"] == "no_groups" and audit.is_passed)
            ],
            provenance.reading(audit),
            _scope(audit),
            {
                "warnings": [*map(Line, notices), *doubts],
                "headlines": [_with_cause(story) for story in leading_stories(audit)],
                "alerts": [Story(audit, row).line("Alert") for row in news[:MOST_LEADING]],
                "evidence": unjudged,
                "yardsticks": of_yardsticks,
                "opening": first,
            },
        )

    def sections(self) -> dict[str, list[Line]]:
        """What follows the opening, under its headings."""
        sections = {
            f"Can the data be trusted? {self.trust}": self.cautions,
            "What else was found": self.others,
            "What was dropped, merged or assumed": self.repairs,
        }
        return {
            title: lines for title, lines in sections.items() if lines or lines is self.cautions
        }


def _place(audit: Audit, problem: Row) -> str:
    has_several = len(audit.settings["experiments"]) > 1
    return problem["experiment"] * has_several if problem["experiment"] else problem["input_name"]


def _is_news(audit: Audit, story: Row) -> bool:
    return bool(story["new_count"] or (story["is_breach"] and audit.policy["fail_on"] == "new"))


def _with_cause(story: Story) -> Line:
    return replace(story.line(), step=causes.why(story))


def _shared_with_the_baseline(audit: Audit) -> list[Line]:
    """A candidate's problems that a gate on regressions does not count."""
    options = audit.settings["experiments"]
    rows = [
        row
        for row in audit.stories
        if row["state"] == "open"
        and audit.is_no_regression(row)
        and row["algorithm"].lower() != options[row["experiment"]]["compare_to"].lower()
    ]
    parts = [Story(audit, row).in_short() for row in rows[:_MOST_TOLD]]
    parts += [f"{len(rows) - len(parts):,} more"] * (len(rows) > len(parts))
    text = f"Not counted, since it is not clearly worse than the baseline: {'; '.join(parts)}."
    return [Line(text, anchor="stories")] * bool(rows)


def _scope(audit: Audit) -> str:
    names = list(audit.settings["experiments"])
    parts = [
        f"{marked(own)}: " * (len(names) > 1) + provenance.scope(audit, own)
        for own in names[:_MOST_TOLD]
    ]
    parts += [counted(len(names) - _MOST_TOLD, "more experiment")] * (len(names) > _MOST_TOLD)
    return f"Audited: {'; '.join(parts)}."
