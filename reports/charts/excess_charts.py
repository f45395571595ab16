"""Charts of the excess disparity."""

import math
import textwrap
from collections.abc import Callable

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from ..read.data import FLAGGED, Row, group_of
from ..summary import yardsticks
from ..text import wording
from .drawing import BAND, DOWN, INK, NEUTRAL, UP, Canvas, name_rows, percent_axis

_VERDICT_STYLES = {
    "amplified": (UP, ">"),
    "dampened": (DOWN, "<"),
    "calibrated": (INK, "o"),
    "within_drift": (INK, "D"),
    "inconclusive": (NEUTRAL, "s"),
}


def heat_map_shape(group_count: int, category_count: int) -> tuple[int, float]:
    """How many algorithms fit side by side, and the height of such a row in inches."""
    return max(1, min(4, 14 // category_count)), 0.27 * group_count + 0.4


def heat_map(
    canvas: Canvas,
    cells: list[Row],
    algorithms: list[str],
    groups: list[tuple],
    categories: list[str],
) -> Figure:
    across, row_height = heat_map_shape(len(groups), len(categories))
    across = min(across, len(algorithms))
    down = math.ceil(len(algorithms) / across)
    names = [canvas.label(category, 20) for category in categories]
    is_slanted = max(map(len, names)) * len(names) * across > 75
    height = down * (row_height + (0.1 + 0.05 * max(map(len, names)) if is_slanted else 0.2)) + 1.0
    figure, panels = canvas.panels(
        down,
        across,
        height,
        0.08 * max(len(canvas.group(*group)) for group in groups) + 0.38 * across * len(names),
        sharey=True,
    )
    colours = colormaps["RdBu_r"]
    by_place = {(c["algorithm"], group_of(c), c["category"]): c for c in cells}
    for axes, algorithm in zip(panels.flat, algorithms, strict=False):
        values = np.full((len(groups), len(categories)), np.nan)
        for y, x in np.ndindex(values.shape):
            if (cell := by_place.get((algorithm, groups[y], categories[x]))) is None:
                continue
            excess = cell["excess_disparity"]
            if excess is None:
                values[y, x] = cell["verdict"] in FLAGGED
            else:
                values[y, x] = math.copysign(yardsticks.distance(cell), excess)
            if cell["verdict"] in FLAGGED:
                text = "∞" if excess is None else wording.change(excess)
                text = f"×{excess + 1:.0f}" if excess and excess >= 9 else text.removesuffix("%")
                colour = "white" if abs(values[y, x]) > 0.6 else INK
                axes.text(
                    x, y, text, ha="center", va="center", size=8, color=colour, in_layout=False
                )
        axes.patch.set(hatch="////", edgecolor="#BBBBBB")  # Shows through where a cell is hidden.
        edges = [np.arange(size + 1) - 0.5 for size in reversed(values.shape)]
        mesh = axes.pcolormesh(*edges, values, cmap=colours, vmin=-1, vmax=1, ec="#CCCCCC", lw=0.4)
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
        axes.set_xticks(range(len(names)), names, size=8.5, **slant)
        name_rows(axes, [canvas.group(*group) for group in groups])
        axes.set_title(canvas.title(algorithm, 64 // across))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    for axes in panels.flat[len(algorithms) :]:
        axes.set_visible(False)
    scale = figure.colorbar(
        mesh,
        ax=panels,
        location="bottom",
        fraction=0.12 / height,
        aspect=45,
        pad=0.1 / height,
        extend="max",
    )
    yardstick = cells[0]["yardstick"] if cells else "history"
    than = {"history": "chosen", "catalog": "in the catalogue"}.get(yardstick, "the target")
    scale.set_label(f"Excess disparity: shown less (blue) or more (red) than {than}")
    scale.formatter = FuncFormatter(lambda value, _: wording.change(value))
    scale.set_ticks([-1, -0.5, 0, 0.5, 1])
    return figure


def cell_label(canvas: Canvas, cell: Row) -> str:
    parts = canvas.label(cell["algorithm"], 22), canvas.group(*group_of(cell))
    return " · ".join([*parts, canvas.label(cell["category"], 22)])


def intervals(canvas: Canvas, cells: list[Row]) -> Figure:
    figure, [[axes]] = canvas.panels(1, 1, 1.4 + 0.24 * len(cells))
    axes.axvline(0, color=NEUTRAL, lw=0.8)
    for y, cell in enumerate(cells):
        colour, marker = _VERDICT_STYLES[cell["verdict"]]
        axes.plot([cell["excess_ci_low"], cell["excess_ci_high"]], [y, y], color=colour, lw=1.6)
        axes.plot(cell["excess_disparity"], y, marker, color=colour, ms=5.5)
    _shade_fair_ranges(axes, cells)
    name_rows(axes, [cell_label(canvas, cell) for cell in cells])
    percent_axis(axes.xaxis, is_signed=True, ticks=7)
    axes.grid(axis="y", color=BAND, lw=0.6)
    axes.set_xlabel("Excess disparity, with its 95% interval")
    verdicts = {cell["verdict"] for cell in cells}
    handles = [
        Line2D([], [], color=colour, marker=marker, label=verdict.replace("_", " "))
        for verdict, (colour, marker) in _VERDICT_STYLES.items()
        if verdict in verdicts
    ]
    band = Patch(color=BAND, label="fair range")
    figure.legend(handles=[*handles, band], loc="outside lower center", ncols=6)
    return figure


def _shade_fair_ranges(axes: Axes, cells: list[Row]) -> None:
    """Row by row, since each category has its own drift. A floor allows all above it, and a ceiling all below."""
    ends = [
        *axes.get_xlim(),
        *(cell[end] or 0 for cell in cells for end in ("fair_low", "fair_high")),
    ]
    low, high = min(ends), max(ends)
    for y, cell in enumerate(cells):
        left = low if cell["fair_low"] is None else cell["fair_low"]
        right = high if cell["fair_high"] is None else cell["fair_high"]
        axes.barh(y, right - left, 1, left, color=BAND, zorder=0)
    axes.set_xlim(low, high)


def accuracy_against_disparity(canvas: Canvas, rows: list[Row]) -> Figure:
    """Two aligned panels, since labels on a scatter collide when systems are alike."""
    figure, [panels] = canvas.panels(
        1,
        2,
        1.2 + 0.27 * len(rows),
        6.5 + 0.08 * max(len(canvas.label(row["algorithm"])) for row in rows),
        sharey=True,
    )
    measures: tuple[tuple[str, str, str, Callable[[float], str]], ...] = (
        ("ndcg", "Accuracy (nDCG): higher is better", "#7FB3D5", wording.number),
        (
            "mean_absolute_excess_disparity",
            "Mean absolute excess: lower is closer",
            UP,
            wording.share,
        ),
    )
    for axes, (column, title, colour, text) in zip(panels, measures, strict=True):
        axes.barh(range(len(rows)), [row[column] or 0 for row in rows], 0.65, color=colour)
        for y, row in enumerate(rows):
            end = row.get(f"{column}_ci_high") or row[column] or 0
            axes.annotate(
                text(row[column]),
                (end, y),
                (3, 0),
                textcoords="offset points",
                va="center",
                size=8.5,
            )
        axes.set_title(title)
        axes.margins(x=0.2)
    ends = ([row.get(f"ndcg_ci_{end}") or row["ndcg"] for row in rows] for end in ("low", "high"))
    panels[0].hlines(range(len(rows)), *ends, INK, lw=1)
    name_rows(panels[0], [canvas.label(row["algorithm"]) for row in rows])
    percent_axis(panels[1].xaxis)
    return figure


def trend(canvas: Canvas, series: list[list[Row]], tolerance: float) -> Figure:
    across = min(2, len(series))
    down = math.ceil(len(series) / across)
    figure, panels = canvas.panels(down, across, 0.7 + 2.0 * down, sharex=True)
    for axes, rows in zip(panels.flat, series, strict=False):
        times = [row["time"] for row in rows]
        excess, low, high = (
            np.array([row[column] for row in rows], float)
            for column in ("excess_disparity", "excess_ci_low", "excess_ci_high")
        )
        axes.axhspan(-tolerance, tolerance, color=BAND)
        axes.fill_between(times, low, high, color=DOWN, alpha=0.25, lw=0)
        axes.plot(times, excess, "o-", color=DOWN, ms=3.5)
        axes.set_title(textwrap.fill(cell_label(canvas, rows[0]), 100 // across), size=9)
        locator = AutoDateLocator(minticks=2, maxticks=6)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        axes.tick_params(labelbottom=True)
        percent_axis(axes.yaxis, is_signed=True)
    for axes in panels.flat[len(series) :]:
        axes.set_visible(False)
    return figure
