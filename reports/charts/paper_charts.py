"""The paper's three bar charts."""

import math
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..read.data import Row, distinct, group_of
from ..text import wording
from .drawing import DOWN, INK, NEUTRAL, UP, Canvas, name_rows, percent_axis


def _facets(
    canvas: Canvas, cells: list[Row]
) -> tuple[Figure, Iterator[tuple[Axes, list, list[Row]]]]:
    """A panel per category and group, each with its cells and their algorithms' positions."""
    algorithms = distinct(cell["algorithm"] for cell in cells)
    groups = distinct(map(group_of, cells))
    categories = distinct(cell["category"] for cell in cells)
    names = [
        map(canvas.title, categories),
        (canvas.title(wording.group_name(*group)) for group in groups),
    ]
    extra_lines = sum(max(name.count("\n") for name in own) for own in names)
    height = 0.9 + len(categories) * (0.8 + 0.15 * extra_lines + 0.2 * len(algorithms))
    width = 0.08 * max(len(canvas.label(name, 22)) for name in algorithms) + 1.8 * len(groups)
    figure, panels = canvas.panels(
        len(categories), len(groups), height, width, sharex="row", sharey=True
    )
    name_rows(panels[0, 0], [canvas.label(name, 22) for name in algorithms])

    def each() -> Iterator[tuple[Axes, list, list[Row]]]:
        for row, category in zip(panels, categories, strict=True):
            for axes, group in zip(row, groups, strict=True):
                own = [c for c in cells if (c["category"], group_of(c)) == (category, group)]
                axes.set_title(
                    f"{canvas.title(category)}\n{canvas.title(wording.group_name(*group))}", size=9
                )
                axes.tick_params(axis="y", length=0)
                if not own:
                    axes.text(0.5, 0.5, "too few users", ha="center", transform=axes.transAxes)
                yield axes, [algorithms.index(cell["algorithm"]) for cell in own], own

    return figure, each()


def output_ratios(canvas: Canvas, cells: list[Row]) -> Figure:
    figure, facets = _facets(canvas, cells)
    for axes, places, own in facets:
        axes.barh(places, [cell["output_preference_ratio"] for cell in own], 0.68, color="#7FB3D5")
        # One dash per bar, since served systems may reach different users.
        inputs = [cell["input_preference_ratio"] for cell in own]
        axes.vlines(inputs, [y - 0.5 for y in places], [y + 0.5 for y in places], INK, "--", lw=1.2)
        percent_axis(axes.xaxis)
    dashes = Line2D(
        [], [], color=INK, ls="--", label="input ratio: the share of what the group chose"
    )
    figure.legend(handles=[dashes], loc="outside lower center")
    return figure


def bias_disparities(canvas: Canvas, cells: list[Row]) -> Figure:
    figure, facets = _facets(canvas, [cell for cell in cells if cell["ci_low"] is not None])
    for axes, places, own in facets:
        values = [cell["bias_disparity"] for cell in own]
        axes.barh(places, values, 0.68, color=[UP if value > 0 else DOWN for value in values])
        axes.hlines(places, [c["ci_low"] for c in own], [c["ci_high"] for c in own], INK, lw=1)
        axes.axvline(0, color=NEUTRAL, lw=0.8)
        axes.use_sticky_edges = False
        percent_axis(axes.xaxis, is_signed=True, ticks=3 if len(figure.axes) <= 6 else 2)
    figure.supxlabel("Output ratio against input ratio, with its 95% interval", size=9.5)
    return figure


def extreme_users(canvas: Canvas, rows: list[Row]) -> Figure:
    algorithms = sorted({row["algorithm"] for row in rows})
    kinds = distinct((row["extreme"], row["category"]) for row in rows)
    across = len(kinds) if len(kinds) <= 3 else min(4, math.ceil(len(kinds) / 2))
    down = math.ceil(len(kinds) / across)
    height = 0.8 + down * (1.0 + 0.2 * len(algorithms))
    figure, panels = canvas.panels(
        down,
        across,
        height,
        0.08 * max(len(canvas.label(name, 22)) for name in algorithms) + 2.2 * across,
        sharey=True,
    )
    for axes, (extreme, category) in zip(panels.flat, kinds, strict=False):
        own = [row for row in rows if (row["extreme"], row["category"]) == (extreme, category)]
        values = [row["output_preference_ratio"] for row in own]
        bars = axes.barh(
            [algorithms.index(row["algorithm"]) for row in own], values, 0.68, color="#7FB3D5"
        )
        axes.bar_label(bars, list(map(wording.share, values)), padding=3, size=8.5)
        axes.set_title(f"Users who {extreme} chose\n{canvas.title(category)}", size=9)
        axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
        axes.set_xlim(0, 1.2)
        name_rows(axes, [canvas.label(name, 22) for name in algorithms])
    for axes in panels.flat[len(kinds) :]:
        axes.set_visible(False)
    figure.supxlabel("That category's share of their lists", size=9.5)
    return figure
