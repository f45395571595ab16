"""What each user is shown of a category, against what they chose of it."""

import math

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..read.data import Row, group_of
from ..text import wording
from .drawing import MARKERS, NEUTRAL, SERIES, Canvas, percent_axis


def taste_fit(canvas: Canvas, panels: list[tuple[Row, list[Row]]], categories: list[str]) -> Figure:
    """A panel is a row of taste_fit, and the group's rows of disparity_by_taste."""
    across = min(3 if len(panels) <= 6 else 4, max(len(panels), 2))
    down = math.ceil(len(panels) / across)
    figure, grid = canvas.panels(
        down, across, 1.1 + down * (0.5 + 7.5 / across), sharex=True, sharey=True
    )
    styles: dict[str, Row] = {
        category: {"color": SERIES[n % len(SERIES)], "marker": MARKERS[n % len(MARKERS)], "ms": 4}
        for n, category in enumerate(categories)
    }
    for axes, (fit, bands) in zip(grid.flat, panels, strict=False):
        axes.axline((0, 0), slope=1, color=NEUTRAL, ls="--", lw=1)
        for category, style in styles.items():
            points = sorted(
                (band["expected_preference_ratio"], band["output_preference_ratio"])
                for band in bands
                if band["category"] == category
            )
            axes.plot([x for x, _ in points], [y for _, y in points], lw=1.3, **style)
        verdict = (
            "no verdict"
            if fit["slope_verdict"] == "too_few_users"
            else f"slope {wording.slope(fit['taste_slope'])}, {fit['slope_verdict'].replace('_', ' ')}"
        )
        names = f"{canvas.label(fit['algorithm'], 22)}\n{canvas.group(*group_of(fit))}"
        axes.set_title(f"{names}\n{verdict}", size=9)
        axes.tick_params(labelbottom=True)
    for axes in grid.flat[len(panels) :]:
        axes.set_visible(False)
    first = grid[0][0]
    end = max(first.get_xlim()[1], first.get_ylim()[1])
    first.set(xlim=(-0.03 * end, end), ylim=(-0.03 * end, end))
    percent_axis(first.xaxis)
    percent_axis(first.yaxis)
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of their lists")
    for axes in grid.flat[max(0, len(panels) - across) : len(panels)]:
        axes.set_xlabel("Share of a user's history")
    handles = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(
        [*handles, Line2D([], [], color=NEUTRAL, ls="--")],
        [*(canvas.label(category, 22) for category in categories), "shown as chosen"],
        loc="outside lower center",
        ncols=5,
    )
    return figure
