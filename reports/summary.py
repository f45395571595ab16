"""findings.json for programs, summary.md for chat and pull requests, and text for a terminal."""

import json
import re
from pathlib import Path

from ..terminal import printable
from . import checks, evidence, overview, searches, wording, yardsticks
from .cautions import WARNED_PROBLEMS, cautions
from .data import Audit
from .stories import leading_stories


def plain_text(audit: Audit) -> str:
    lines = [*cautions(audit), wording.verdict(audit) + wording.outcome(audit)]
    lines += yardsticks.sentences(audit)
    has_several = len(audit.settings["experiments"]) > 1  # The details name the experiment.
    lines += [
        f"- {sentence}" + f" ({detail})" * has_several
        for sentence, detail in overview.headlines(audit)
    ]
    if audit.policy["fail_on"] == "new" and (leading := leading_stories(audit)):
        lines.append(
            f"Their ids, for `accept --story`: {', '.join(story.row['story_id'] for story in leading)}."
        )
    lines += [f"Hidden split: {sentence}" for sentence in searches.split_sentences(audit)]
    lines += [f"Change: {sentence}" for sentence in searches.step_sentences(audit)]
    lines += [f"Check: {sentence}" for sentence in checks.sentences(audit)]
    lines += evidence.sentences(audit, names_small_groups=True)
    lines += [f"Alert: {sentence}" for sentence in overview.alerts(audit)]
    lines += [f"Gap: {sentence}" for sentence in overview.gaps(audit)]
    lines += filter(None, [wording.seeds(audit)])
    lines += [
        f"Input ({row['experiment'] or row['input_name']}): {row['problem_count']:,} {row['description']}."
        for row in audit.problems
        if row["problem"] not in WARNED_PROBLEMS
    ]
    return "\n".join(map(printable, lines))


def as_json(audit: Audit) -> str:
    document = {
        "format_version": 1,
        "run_id": audit.run["run_id"],
        "run_at": audit.run["run_at"],
        "is_synthetic": audit.run["is_synthetic"],
        "fail_on": audit.policy["fail_on"],
        "breach_count": wording.breaches(audit).total(),
        "outcome": wording.outcome(audit),
        "warnings": cautions(audit),
        "headlines": [sentence for sentence, _ in overview.headlines(audit)],
        "alerts": overview.alerts(audit),
        "findings": audit.findings,
        "input_problems": audit.problems,
        "passed": audit.is_passed,
        "caveats": audit.caveats,
        "stories": audit.stories,
        "regressions": audit.regressions(),
        "checks": audit.checks,
        "evidence": evidence.sentences(audit),
        "yardsticks": yardsticks.sentences(audit),
        "hidden_splits": searches.splits(audit),
        "changes": [{**row, "first_day": str(row["first_day"])} for row in searches.steps(audit)],
    }
    return json.dumps(document, indent=2, default=lambda time: f"{time.isoformat()}Z")


def write_summaries(audit: Audit, folder: Path) -> None:
    (folder / "findings.json").write_text(as_json(audit) + "\n", encoding="utf-8")
    lines = ["# Bias audit", ""]
    lines += [line for text in cautions(audit) for line in (f"**{markdown_text(text)}**", "")]
    lines += [markdown_text(wording.verdict(audit) + wording.outcome(audit)), ""]
    lines += [line for text in yardsticks.sentences(audit) for line in (markdown_text(text), "")]
    lines += [
        "- " + markdown_text(f"{sentence} {detail}.")
        for sentence, detail in overview.headlines(audit)
    ]
    for title, sentences in {
        "Hidden splits": searches.split_sentences(audit),
        "Changes within the log": searches.step_sentences(audit),
        "Checks": checks.sentences(audit),
        "Evidence": evidence.sentences(audit),
        "Alerts": overview.alerts(audit),
        "Gaps between groups": overview.gaps(audit),
    }.items():
        if sentences:
            lines += ["", f"{title}:", "", *(f"- {markdown_text(text)}" for text in sentences)]
    for row in audit.periods():
        lines += [
            "",
            markdown_text(
                f"The lists of {wording.name(row['experiment'])} were {wording.period(row)}."
            ),
        ]
    lines += ["", f"Run {audit.run['run_id']} at {audit.run['run_at']:%Y-%m-%d %H:%M} UTC."]
    (folder / "summary.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def markdown_text(text: str) -> str:
    """Escape what Markdown would act on. An underscore inside a word is harmless."""
    special = r"[\\`*\[\]<>#|~$&]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=[wW]{3})\.|:(?=//|\w+:)"
    text = re.sub(special, r"\\\g<0>", " ".join(text.split()))
    # An address is linked and a name is called whatever the escapes, so a word joiner parts them.
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text).replace("@", "@\u2060")
