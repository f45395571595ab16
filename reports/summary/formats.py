"""The summary as text for a terminal, Markdown for chat and pull requests, and JSON for programs."""

import json
import re
from datetime import date, datetime
from pathlib import Path

from ...terminal import printable
from ..read.data import Audit
from ..text.wording import CODE_END, CODE_START, plain
from . import brief, provenance, searches
from .lines import Line
from .summary import Summary

_CODE = re.compile(f"{CODE_START}(.*?){CODE_END}", re.DOTALL)


def plain_text(audit: Audit) -> str:
    told = Summary.of(audit, names_small_groups=True)
    lines = [*map(str, told.opening), *told.notices]
    for title, own in told.sections().items():
        lines += ["", title, *(f"- {line}" for line in own)]
    lines += ["", *filter(None, [told.reading]), told.scope]
    return "\n".join(printable(plain(line)) for line in lines)


def as_markdown(told: Summary) -> str:
    outcome, *rest = told.opening
    parts = ["# Bias audit", f"**{_markdown(outcome.text)}**", *map(_markdown_line, rest)]
    parts += [f"*{_markdown(text)}*" for text in told.notices]
    for title, lines in told.sections().items():
        parts += [f"## {title}", "\n".join(f"- {_markdown_line(line)}" for line in lines)]
    run = told.audit.run
    stamp = (
        f"bias-audit {run['version']}, run {run['run_id']} at {run['run_at']:%Y-%m-%d %H:%M} UTC."
    )
    parts += [_markdown(told.reading), f"{_markdown(told.scope)} {stamp}"]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_brief(told: Summary) -> str:
    outcome, *rest = brief.brief(told)
    return "\n\n".join([f"**{_markdown(outcome.text)}**", *map(_markdown_line, rest)]) + "\n"


def as_json(told: Summary) -> str:
    audit = told.audit
    breaches = [*audit.findings, *audit.regressions]
    document = {
        "format_version": 1,
        "run_id": audit.run["run_id"],
        "run_at": audit.run["run_at"],
        "is_synthetic": audit.run["is_synthetic"],
        "fail_on": audit.policy["fail_on"],
        "breach_count": sum(row["is_breach"] for row in breaches)
        + sum(row["gate_reason"] == "breach" for row in audit.checks),
        "outcome": told.opening[0].text,
        **{kind: [plain(str(line)) for line in lines] for kind, lines in told.by_kind.items()},
        "findings": audit.findings,
        "input_problems": audit.problems,
        "passed": audit.is_passed,
        "caveats": audit.caveats,
        "stories": audit.stories,
        "regressions": audit.regressions,
        "checks": audit.checks,
        "hidden_splits": searches.splits(audit),
        "changes": searches.steps(audit),
        "trust": re.findall(r"\w+", told.trust)[0].lower(),
        "version": audit.run["version"],
        "inputs": provenance.inputs(audit),
        "settings": provenance.settings(audit),
        "input_columns": provenance.columns(audit),
    }
    return json.dumps(document, indent=2, default=_as_text)


def _as_text(time: date) -> str:
    return time.isoformat() + "Z" * isinstance(time, datetime)


def write_summaries(told: Summary, folder: Path) -> None:
    (folder / "findings.json").write_text(as_json(told) + "\n", encoding="utf-8")
    (folder / "summary.md").write_text(as_markdown(told), encoding="utf-8")
    (folder / "brief.md").write_text(as_brief(told), encoding="utf-8")


def _markdown_line(line: Line) -> str:
    label = f"**{markdown_text(line.heading)}** " if line.label else ""
    return label + _markdown(line.body)


def _markdown(text: str) -> str:
    parts = _CODE.split(" ".join(text.split()))
    for place, part in enumerate(parts):
        if place % 2:
            fence = "`" * (1 + max(map(len, re.findall("`+", part)), default=0))
            parts[place] = f"{fence} {part} {fence}" if "`" in part else f"`{part}`"
        else:
            parts[place] = (
                " " * part.startswith(" ") + markdown_text(part) + " " * part[1:].endswith(" ")
            )
    return "".join(parts)


def markdown_text(text: str) -> str:
    """Escape what Markdown would act on. An underscore inside a word is harmless."""
    special = r"[\\`*\[\]<>#|~$&]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=[wW]{3})\.|:(?=//|\w+:)"
    text = re.sub(special, r"\\\g<0>", " ".join(text.split()))
    # An address is linked and a name is called whatever the escapes, so a word joiner parts them.
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text).replace("@", "@\u2060")
