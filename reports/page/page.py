"""The report, and the short summary that a notebook shows."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import yaml
from duckdb import DuckDBPyRelation
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ...sql_text import literal
from ..charts.day_chart import DayChart
from ..charts.drawing import Canvas
from ..charts.exposure_curve import ExposureCurve
from ..charts.figure_cache import FigureCache
from ..read.data import BY_IMPACT, Audit, Row, first
from ..summary import advice, brief, causes, cautions, provenance, searches
from ..summary.stories import Story, leading_stories
from ..summary.summary import Summary
from ..text import wording
from ..text.tables import table
from . import claims
from .experiment import Experiment
from .explorer import packed_cells

_FOLDER = Path(__file__).with_name("templates")
_MOST_FURTHER_STORIES, _MOST_EVIDENCE = 10, 10
_FIGURES = (
    "user_count expected_preference_ratio output_preference_ratio excess_disparity excess_interval"
)
_STEP_COLUMNS = "first_day excess_before excess_after coincides_with"
_EVIDENCE_COLUMNS = {
    "second_readings": "algorithm group category reading excess_disparity excess_interval",
    "unjudged_lists": "algorithm category user_count output_preference_ratio",
}


def _prose(text: str) -> Markup:
    return (
        escape(text)
        .replace(wording.CODE_START, Markup("<code>"))
        .replace(wording.CODE_END, Markup("</code>"))
    )


_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    advice=advice, causes=causes, searches=searches, day_chart=DayChart.of, wording=wording
)
_TEMPLATES.filters["prose"] = _prose


def render_page(
    summary: Summary, figure_folder: Path | None, cache: FigureCache | None = None
) -> str:
    audit = summary.audit
    canvas = Canvas(figure_folder, audit.run["run_id"], audit.run["is_synthetic"], cache)
    experiments = audit.settings["experiments"]
    with canvas.style():
        sections = [
            _section(Experiment(audit, name, _slug(number, name), canvas))
            for number, name in enumerate(experiments, 1)
            if name not in sorted(audit.swept_experiments())[1:]
        ]
    told = {line.anchor for line in summary.opening} | {s.anchor for s in leading_stories(audit)}
    stories = [Story(audit, row) for row in audit.stories]
    leading = [story for story in stories if story.anchor in told]
    further = [story for story in stories if story.anchor not in told]
    script = (_FOLDER / "explorer.js").read_text(encoding="utf-8")
    splits, steps = searches.splits(audit), searches.steps(audit)
    cell = "experiment " * (len(experiments) > 1) + "algorithm group category"
    inputs = "input_name location row_count file_count sha256 fingerprint"
    return _TEMPLATES.get_template("page.html").render(
        audit=audit,
        summary=summary,
        sheet=brief.sheet(summary),
        claims=claims.ten_claims(audit),
        splits=splits and table("hidden_splits", splits, f"{cell} {_FIGURES}"),
        steps=steps and table("disparity_changes", steps, f"{cell} {_STEP_COLUMNS}"),
        curves=list(filter(None, (ExposureCurve.of(audit, name) for name in experiments))),
        leading=leading,
        further=further[:_MOST_FURTHER_STORIES],
        untold_count=len(further[_MOST_FURTHER_STORIES:]),
        caveats=[_caveat(audit, rows) for rows in cautions.grouped_caveats(audit)],
        packed=packed_cells(audit),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        sections=sections,
        problems=table("input_problems", audit.problems, "where problem_count description"),
        inputs=table("audit_runs", provenance.inputs(audit), inputs),
        settings=yaml.safe_dump(
            provenance.settings(audit), allow_unicode=True, default_flow_style=None
        ),
    )


def render_summary(audit: Audit) -> str:
    canvas = Canvas(None, audit.run["run_id"], audit.run["is_synthetic"])
    leading = [*audit.stories[:1], {"experiment": next(iter(audit.settings["experiments"]))}]
    with canvas.style():
        blocks = list(Experiment(audit, leading[0]["experiment"], "", canvas).intervals(12))
    pictures = [picture for block in blocks for picture in block.pictures]
    return _TEMPLATES.get_template("summary.html").render(
        summary=Summary.of(audit), pictures=pictures
    )


def _slug(number: int, name: str) -> str:
    """Safe in a file name. The number keeps names apart that differ only in what is removed."""
    return f"{number}-{re.sub('[^A-Za-z0-9_]+', '-', name)[:40]}".rstrip("-")


def _section(experiment: Experiment) -> dict[str, Any]:
    name, scope = experiment.name, provenance.scope(experiment.audit, experiment.name)
    if name in (swept := experiment.audit.swept_experiments()):
        name, scope = (
            "Group size",
            f"{len(swept)} samples that differ in their mix, each with {scope}",
        )
    return {
        "name": name,
        "slug": experiment.slug,
        "scope": scope,
        "blocks": list(experiment.blocks()),
    }


def _is_quoted(rows: DuckDBPyRelation, message: str) -> str:
    """An order that starts with the rows whose category and group the message names."""
    quoted = literal(message)
    tests = {
        "category": f"contains({quoted}, '“' || category || '”')",
        "user_group": f"list_bool_and([contains({quoted}, '“' || own || '”') for own in split(user_group, '+')])",
    }
    return ", ".join(f"{test} desc" for column, test in tests.items() if column in rows.columns)


def _caveat(audit: Audit, rows: list[Row]) -> dict[str, Any]:
    """With the rows that show it, or else the largest results that it bears on."""
    caveat, keys = rows[0]["caveat"], {key: rows[0][key] for key in ("experiment", "algorithm")}
    source = cautions.evidence_table(caveat)
    if source in _EVIDENCE_COLUMNS:
        keys |= {"reading": caveat} if source == "second_readings" else {}
        found, columns, order = (
            audit.relation(source, **keys),
            _EVIDENCE_COLUMNS[source],
            "user_count desc",
        )
    else:
        source, columns, order = (
            "bias_disparity",
            f"algorithm group category {_FIGURES} verdict",
            BY_IMPACT,
        )
        found = audit.relation(source, **keys).filter(f"contains(caveats, {literal(caveat)})")
    shown = first(found, f"{_is_quoted(found, rows[0]['message'])}, {order}", _MOST_EVIDENCE)
    tests = " and ".join(f"{key} = {literal(value)}" for key, value in keys.items())
    where = f" where {tests}" * (caveat != "unmatched_titles")  # Titles are matched once for all.
    return {
        "name": caveat,
        "systems": wording.listed([wording.system(audit, row) for row in rows], 30),
        "message": rows[0]["message"],
        "can_hide": any(row["can_hide"] for row in rows),
        "table": shown and table(source, shown, columns, len(found)),
        "query": f"select * from {cautions.evidence_table(caveat)}{where}",
    }
