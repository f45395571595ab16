"""The summary for people who will not run anything: a brief for chat, and the first printed sheet."""

import re
from dataclasses import replace
from itertools import takewhile

from ..read.data import Audit, distinct, fetch, system_of
from ..text import wording
from ..text.wording import counted
from . import coverage, evidence, repairs, verdicts
from .lines import Line
from .summary import Summary

MOST_WORDS = 120
_MOST_JUDGED = 12
_OUTSIDE_A_NAME = "(?![^“]*”)"
_SENTENCE_END = re.compile(rf"(?<=\.) (?=[A-Z“]){_OUTSIDE_A_NAME}")
_FOR_ENGINEERS = re.compile(
    rf"{wording.CODE_START}|\b[Tt]he table \w+ (has|says|names){_OUTSIDE_A_NAME}"
)
_ASIDE = re.compile(
    rf" ?\((problem \w+|min_share_change|[a-z_]+: [^“”]*?)\)(?=[.\s]|$){_OUTSIDE_A_NAME}"
)
# What a brief keeps first. The outcome and the line that follows it have no label.
_BY_NEED = (
    *(
        "",
        "Can the data be trusted?",
        "Each system",
        "Fails this run",
        "Also",
        "Limits",
        "Accepted",
    ),
    *("Cost", "It uses", "Next", "Relevance", "Scale", "Why", "Resolved", "Other problems"),
)
_DISCLAIMER = (
    "This compares the mix of categories in the lists with what was expected. A difference is not by itself harm, "
    "and this is not a legal test of discrimination."
)


def without_code(line: Line) -> Line | None:
    """Less its settings, commands and tables, if anything is left."""
    if line.anchor.startswith("caveat-"):
        line = _first_sentence(line)  # The rest is advice, in which SQL cannot mark the code.
    text, detail = (
        _ASIDE.sub(
            "", " ".join(s for s in _SENTENCE_END.split(own) if not _FOR_ENGINEERS.search(s))
        )
        for own in (line.text, line.detail)
    )
    return replace(line, text=text, detail=detail, anchor="", step="") if text else None


def _first_sentence(line: Line) -> Line:
    return replace(line, text=_SENTENCE_END.split(line.text)[0], detail="")


def brief(told: Summary) -> list[Line]:
    """The lines that are needed most and fit, in their own order. Each is its first sentence, or else all of it."""
    outcome, *rest = told.opening
    lines = [outcome, *map(Line, told.notices), *rest]
    lines = [
        Line("The full summary gives the step, as a command.", label="Next")
        if line.label == "Next" and not without_code(line)
        else line
        for line in lines
    ]
    if not told.trust.startswith("Yes"):
        lines.append(Line(f"{told.trust} The full summary says why.", label=_BY_NEED[1]))
    whole = {
        place: replace(own, detail="") for place, own in enumerate(map(without_code, lines)) if own
    }
    places = sorted(whole, key=lambda place: _need(whole[place]))
    kept = {0: _cut(whole[0], MOST_WORDS - 20)}
    for is_whole in (False, True):
        for place in places[1:]:
            line = whole[place]
            if not is_whole and line.label not in _BY_NEED:
                continue
            line = line if is_whole else _first_sentence(line)
            if sum(len(str(own).split()) for own in (kept | {place: line}).values()) <= MOST_WORDS:
                kept[place] = line
    return [kept[place] for place in sorted(kept)]


def _need(line: Line) -> int:
    return _BY_NEED.index(line.label) if line.label in _BY_NEED else len(_BY_NEED)


def _cut(line: Line, count: int) -> Line:
    """Names can be of any length."""
    words = line.text.split()
    return replace(line, text=" ".join(words[:count]) + "…" * (len(words) > count))


def sheet(told: Summary) -> list[Line]:
    """What follows the outcome."""
    audit = told.audit
    opening = [line for line in told.opening[1:] if line.label not in ("Next", "Limits")]
    figures = len(list(takewhile(lambda line: line.label in ("", "Each system", "Why"), opening)))
    lines = [
        *opening[:figures],
        Line(wording.capitalised(told.scope.removeprefix("Audited: ")), label="What was audited"),
        *_judged(audit),
        *coverage.lines(audit, False),
        *(Line(text, label="Limits") for text in evidence.shortages(audit)),
        *opening[figures:],
        *_accepted_checks(audit),
        *([] if repairs.alone(audit) else _repairs(audit)),
        Line(told.trust, label="Can the data be trusted?"),
        *map(_first_sentence, told.cautions),
        Line(_DISCLAIMER, label="How to read this"),
    ]
    return list({own.text: own for own in map(without_code, lines) if own}.values())


def _judged(audit: Audit) -> list[Line]:
    """Groups under min_group_size have no verdict, and so are never named."""
    rows = fetch(audit.marts["group_evidence"])
    short = {wording.group(row) for row in rows if not row["is_judged"]}
    rows.sort(key=lambda row: -row["user_count"])
    names = [own for own in distinct(map(wording.group, rows)) if own not in short]
    text = wording.capitalised(wording.listed(names, _MOST_JUDGED)) if names else "Nobody"
    rest = f"{counted(len(short), 'group')} could not be" if short else "No group was left out"
    return [Line(f"{text}. {rest}.", label="Groups that were judged")]


def _accepted_checks(audit: Audit) -> list[Line]:
    rows = [r for r in audit.checks if r["is_accepted"] and not audit.is_told_by_a_story(r)]
    texts = (
        f"The check “{row['check_name'].replace('_', ' ')}” of {wording.system(audit, row)} is "
        f"{wording.acceptance(row)}."
        for row in rows
    )
    return [Line(text, label="Accepted") for text in distinct(texts)[:3]]


def _repairs(audit: Audit) -> list[Line]:
    return [
        Line(
            f"{wording.system(audit, row)} {verdicts.of_system(audit, *system_of(row))}. "
            + repairs.cost(audit, row),
            label="Repair",
        )
        for row in audit.repairs[:3]
    ]
