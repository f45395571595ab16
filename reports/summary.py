"""findings.json for programs, and summary.md for chat and pull requests."""

import json
import re
from pathlib import Path

from . import wording
from .data import Audit


def write_summaries(audit: Audit, folder: Path) -> None:
    document = {
        "format_version": 1,
        "run_id": audit.run["run_id"],
        "run_at": audit.run["run_at"],
        "is_synthetic": audit.run["is_synthetic"],
        "fail_on": audit.policy["fail_on"],
        "breach_count": sum(row["is_breach"] for row in audit.findings),
        "outcome": wording.outcome(audit),
        "warnings": wording.warnings(audit),
        "headlines": [wording.finding_sentence(row) for row in audit.headlines()],
        "findings": audit.findings,
        "input_problems": audit.problems,
    }
    text = json.dumps(document, indent=2, default=lambda time: f"{time.isoformat()}Z")
    (folder / "findings.json").write_text(text + "\n", encoding="utf-8")

    lines = ["# Bias audit", ""]
    lines += [line for text in wording.warnings(audit) for line in (f"**{_plain(text)}**", "")]
    lines += [_plain(wording.outcome(audit)), ""]
    lines += [
        "- " + _plain(f"{wording.finding_sentence(row)} {wording.finding_detail(row)}.")
        for row in audit.headlines()
    ]
    for row in audit.periods():
        lines += ["", _plain(f"{row['experiment']}: lists {wording.period(row)}.")]
    lines += ["", f"Run {audit.run['run_id']} at {audit.run['run_at']:%Y-%m-%d %H:%M} UTC."]
    (folder / "summary.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _plain(text: str) -> str:
    """Escape what Markdown would act on. An underscore inside a word is harmless."""
    special = r"[\\`*\[\]<>#|~$&@]|(?<![^\W_])_|_(?![^\W_])|^[-+]"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))
