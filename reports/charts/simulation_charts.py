"""Lines for each algorithm: drift by round, and disparity by a group's share of the users."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..read.data import Row, distinct, group_of
from ..text import wording
from .drawing import MARKERS, NEUTRAL, SERIES, Canvas, percent_axis

_COLOURS = (*SERIES, "#56B4E9", "#7B3294")
_DASHES = ("--", "-.", (0, (1, 1)), (0, (7, 1)))


def drift(
    canvas: Canvas,
    rows: list[Row],
    control: list[Row],
    groups: list[tuple],
    categories: list[str],
    bases: dict[str, str],
) -> Figure:
    figure, facets = _facets(
        canvas, groups, categories, len({row["algorithm"] for row in rows}) + 1
    )
    columns = ("round", "drift", "drift_low", "drift_high")
    for axes, cell in facets:
        style = {"color": NEUTRAL, "ls": ":", "lw": 2, "label": "organic (control)"}
        _line(
            axes,
            [row for row in control if (group_of(row), row["category"]) == cell],
            columns,
            style,
        )
        _lines(canvas, axes, rows, cell, columns, bases)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    return _finished(figure, "Round", "Relative change in its share of the history")


def group_size(
    canvas: Canvas,
    rows: list[Row],
    groups: list[tuple],
    categories: list[str],
    bases: dict[str, str],
) -> Figure:
    figure, facets = _facets(canvas, groups, categories, len({row["algorithm"] for row in rows}))
    rows = [row for row in rows if row["excess_disparity"] is not None]
    for axes, cell in facets:
        axes.axhline(0, color=NEUTRAL, lw=0.8)
        _lines(
            canvas,
            axes,
            rows,
            cell,
            ("user_share", "excess_disparity", "excess_low", "excess_high"),
            bases,
        )
        percent_axis(axes.xaxis, ticks=5)
    return _finished(figure, "The group's share of the users", "Excess disparity")


def _facets(
    canvas: Canvas, groups: list[tuple], categories: list[str], line_count: int
) -> tuple[Figure, Iterator[tuple[Axes, tuple]]]:
    height = 1.7 + 2.4 * len(categories) + 0.1 * line_count
    figure, panels = canvas.panels(
        len(categories), len(groups), height, 3 * len(groups), sharey="row"
    )
    cells = [(group, category) for category in categories for group in groups]
    for axes, (group, category) in zip(panels.flat, cells, strict=True):
        axes.set_title(
            f"{canvas.title(category, 30)}\n{canvas.title(wording.group_name(*group), 30)}", size=9
        )
        percent_axis(axes.yaxis, is_signed=True, ticks=5)
    return figure, zip(panels.flat, cells, strict=True)


def _lines(
    canvas: Canvas,
    axes: Axes,
    rows: list[Row],
    cell: tuple,
    columns: tuple[str, ...],
    bases: dict[str, str],
) -> None:
    """A re-ranker is dashed, in the colour of its base."""
    algorithms = sorted({row["algorithm"] for row in rows})
    families = distinct(bases.get(algorithm, algorithm) for algorithm in algorithms)
    for algorithm in algorithms:
        place = families.index(bases.get(algorithm, algorithm))
        style: dict[str, Any] = {
            "color": _COLOURS[place % len(_COLOURS)],
            "marker": MARKERS[place % len(MARKERS)],
            "label": canvas.title(algorithm, 24),
        }
        if algorithm in bases:
            siblings = [own for own in algorithms if bases.get(own) == bases[algorithm]]
            style |= {"ls": _DASHES[siblings.index(algorithm) % len(_DASHES)], "mfc": "white"}
        own = [
            r for r in rows if r["algorithm"] == algorithm and (group_of(r), r["category"]) == cell
        ]
        _line(axes, own, columns, style)


def _line(axes: Axes, rows: list[Row], columns: tuple[str, ...], style: dict[str, Any]) -> None:
    rows = sorted(rows, key=lambda row: row[columns[0]])
    x, y, low, high = ([row[column] for row in rows] for column in columns)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.plot(x, y, **{"lw": 1.3, "ms": 4, "markevery": max(1, len(x) // 4), **style})


def _finished(figure: Figure, x_label: str, y_label: str) -> Figure:
    for axes in figure.axes:
        if (place := axes.get_subplotspec()) and place.is_last_row():
            axes.set_xlabel(x_label)
    figure.supylabel(y_label, size=9.5)
    lines = [line for line in figure.axes[0].lines if line.get_markersize() == 4]
    figure.legend(
        lines, [str(line.get_label()) for line in lines], loc="outside lower center", ncols=3
    )
    return figure
