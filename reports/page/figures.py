"""Any of the report's figures, for chosen algorithms, groups and categories, as a matplotlib figure."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from matplotlib.figure import Figure

from ...errors import AuditError
from ...labels import label_key
from ..charts.drawing import PaperCanvas
from ..read.data import Audit, distinct, group_of
from .experiment import Experiment
from .section import Selection

_NEEDS = {
    "accuracy": "a split that holds rows out",
    "tradeoff": "a re-ranker with compare_strengths",
    "taste_fit": "users whose histories differ",
    "extreme_users": "enough users who always or never chose a category",
    "trend": "an earlier run, and a finding or a pinned cell",
    "drift": "`feedback` in the experiment",
    "group_size": "experiments that differ only in the shares of their `sample`",
}
_OF_HISTORIES = ("taste_fit", "output_ratios", "bias_disparity", "extreme_users")
_OWN_TABLES = {"drift": "feedback_rounds", "group_size": "group_size_effects"}


def draw(
    audit: Audit, kind: str, experiment: str | None, algorithms: Any, groups: Any, categories: Any
) -> Figure:
    [kind] = _known("figure", [kind], list(Experiment.FIGURES))
    experiments = list(audit.settings["experiments"])
    if table := _OWN_TABLES.get(kind):
        rows = audit.marts[table].select("experiment").distinct().fetchall()
        if not (experiments := sorted(name for (name,) in rows)):
            raise AuditError(f"Cannot draw {kind}: it needs {_NEEDS[kind]}.")
    if experiment is None and len(experiments) > 1:
        raise AuditError(f"Name an experiment: {', '.join(experiments)}.")
    [experiment] = _known("experiment", [experiment or experiments[0]], experiments)
    if kind in _OF_HISTORIES and audit.yardstick(experiment) != "history":
        raise AuditError(f"Cannot draw {kind} for {experiment}: it needs `against: history`.")
    cells = audit.rows(table or "bias_disparity", experiment)
    known = {key: sorted({cell[key] for cell in cells}) for key in ("algorithm", "category")}
    selection = Selection(
        _known("algorithm", _listed(algorithms), known["algorithm"]),
        _groups(groups, sorted(set(map(group_of, cells)))),
        _known("category", _listed(categories), known["category"]),
    )
    canvas = PaperCanvas(audit.run["is_synthetic"])
    with canvas.style():
        for _ in Experiment(audit, experiment, "", canvas, selection).drawn(kind):
            pass
    if len(canvas.figures) != 1:
        why = (
            "name one re-ranker in `algorithms`"
            if canvas.figures
            else f"it has no such rows to draw. It needs {_NEEDS.get(kind, 'lists')}, and min_group_size users"
        )
        raise AuditError(f"Cannot draw {kind} for {experiment}: {why}.")
    return canvas.figures[0]


def _listed(values: Any) -> list[Any]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [] if values is None else [values] if is_one else list(values)


def _known(what: str, names: list[Any], known: list[str]) -> list[str]:
    spellings = {**{label_key(name): name for name in known}, **{name: name for name in known}}
    names = [str(name) if str(name) in spellings else str(name).strip() for name in names]
    for name in names:
        if label_key(name) not in spellings:
            near = "".join(f'Did you mean "{own}"? ' for own in get_close_matches(name, known, 1))
            hidden = " Those with under min_group_size users are not drawn." * (
                what in ("group", "category")
            )
            raise AuditError(
                f'There is no {what} "{name}" to draw. {near}Choose from: {", ".join(known[:40])}.{hidden}'
            )
    return distinct(spellings.get(name) or spellings[label_key(name)] for name in names)


def _groups(wanted: Any, known: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """An attribute stands for all its groups, and a mapping gives values by attribute."""
    if isinstance(wanted, Mapping):
        return [
            (attribute, value)
            for stated, values in wanted.items()
            for attribute in _known("attribute", [stated], distinct(own for own, _ in known))
            for value in _known(
                "group", _listed(values), [v for own, v in known if own == attribute]
            )
        ]
    names = distinct([*(attribute for attribute, _ in known), *(value for _, value in known)])
    # "Under 18" and "under 18" come before the bands that start with a number.
    known = sorted(known, key=lambda group: not group[1].lower().startswith("under "))
    return distinct(
        group
        for name in _known("group", _listed(wanted), names)
        for group in known
        if name in group
    )
