"""The report, and the short summary that a notebook shows."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import checks, evidence, overview, searches, wording, yardsticks
from .cautions import cautions
from .data import Audit, distinct
from .day_chart import DayChart
from .drawing import Canvas
from .experiment import Experiment
from .explorer import packed_cells
from .exposure_curve import ExposureCurve
from .figure_cache import FigureCache
from .stories import Story, leading_stories
from .tables import table

_FOLDER = Path(__file__).with_name("templates")
_MOST_FURTHER_STORIES = 30
_SPLIT_COLUMNS = (
    "user_count expected_preference_ratio output_preference_ratio excess_disparity excess_interval"
)
_STEP_COLUMNS = "first_day excess_before excess_after coincides_with"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    cautions=cautions,
    check_sentences=checks.sentences,
    evidence=evidence.sentences,
    searches=searches,
    day_chart=DayChart.of,
    yardsticks=yardsticks.sentences,
)


def render_page(audit: Audit, figure_folder: Path | None, cache: FigureCache | None = None) -> str:
    canvas = Canvas(figure_folder, audit.run["run_id"], audit.run["is_synthetic"], cache)
    with canvas.style():
        sections = [
            _section(Experiment(audit, name, _slug(number, name), canvas))
            for number, name in enumerate(audit.settings["experiments"], 1)
            if name not in sorted(audit.swept_experiments())[1:]
        ]
    leading = leading_stories(audit)
    further = [row for row in audit.stories if all(row is not story.row for story in leading)]
    script = (_FOLDER / "explorer.js").read_text(encoding="utf-8")
    splits, steps = searches.splits(audit), searches.steps(audit)
    cell = "experiment " * (len(audit.settings["experiments"]) > 1) + "algorithm group category"
    return _TEMPLATES.get_template("page.html").render(
        splits=splits and table("hidden_splits", splits, f"{cell} {_SPLIT_COLUMNS}"),
        steps=steps and table("disparity_changes", steps, f"{cell} {_STEP_COLUMNS}"),
        curves=list(
            filter(None, (ExposureCurve.of(audit, n) for n in audit.settings["experiments"]))
        ),
        overview=overview,
        leading=leading,
        further=[Story(audit, row) for row in further[:_MOST_FURTHER_STORIES]],
        untold_count=len(further[_MOST_FURTHER_STORIES:]),
        packed=packed_cells(audit),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        audit=audit,
        wording=wording,
        sections=sections,
        problems=table("input_problems", audit.problems, "where problem_count description"),
    )


def render_summary(audit: Audit) -> str:
    canvas = Canvas(None, audit.run["run_id"], audit.run["is_synthetic"])
    leading = [*audit.stories[:1], {"experiment": next(iter(audit.settings["experiments"]))}]
    with canvas.style():
        blocks = list(Experiment(audit, leading[0]["experiment"], "", canvas).intervals(12))
    pictures = [picture for block in blocks for picture in block.pictures]
    return _TEMPLATES.get_template("summary.html").render(
        audit=audit, overview=overview, wording=wording, pictures=pictures
    )


def _slug(number: int, name: str) -> str:
    """Safe in a file name. The number keeps names apart that differ only in what is removed."""
    return f"{number}-{re.sub('[^A-Za-z0-9_]+', '-', name)[:40]}".rstrip("-")


def _section(experiment: Experiment) -> dict[str, Any]:
    audit, name = experiment.audit, experiment.name
    options = audit.settings["experiments"][name]
    scope = "too few users to report on"
    if everyone := audit.rows("cohorts", name, group_attribute="all"):
        yardstick = audit.yardstick(name)
        categories = (
            audit.relation("input_preference_ratios", name, group_attribute="all")
            if yardstick == "history"
            else audit.everyones_cells(name).select("category").distinct()
        )
        against = (
            "the tastes of" if yardstick == "history" else f"{wording.YARDSTICKS[yardstick]}, for"
        )
        attributes = distinct("+".join(group) for group in options["groups"])
        algorithms = audit.algorithms(name)
        # Served systems may each reach a part of the cohort.
        sizes = [row["user_count"] for row in audit.rows("scorecard", name, group_attribute="all")]
        fewest, most = min(sizes, default=0), max(sizes, default=0)
        users = wording.counted(everyone[0]["user_count"], "user")
        if 0 < fewest < everyone[0]["user_count"]:
            reached = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
            users = f"the {reached} of {users} who got a list,"
        scope = (
            f"top-{options['list_length']} lists from "
            f"{wording.name(algorithms[0]) if len(algorithms) == 1 else wording.counted(len(algorithms), 'algorithm')}"
            f", against {against} {users} in "
            f"{wording.counted(len(categories), 'category', 'categories')}"
            + (f", by {', '.join(map(wording.name, attributes))}" if attributes else "")
        )
    for row in audit.periods():
        if row["experiment"] == name:
            scope += f", {wording.period(row)}"
    if name in (swept := audit.swept_experiments()):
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
