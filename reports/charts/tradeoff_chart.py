"""What a re-ranker costs as its strength rises."""

from matplotlib.figure import Figure

from ..read.data import Row, group_of
from ..text import wording
from .drawing import INK, MARKERS, SERIES, Canvas, percent_axis


def tradeoff(canvas: Canvas, rows: list[Row], groups: list[tuple]) -> Figure:
    figure, [[axes]] = canvas.panels(1, 1, 4.2)
    has_accuracy = all(row["ndcg"] is not None for row in rows)
    cost = "ndcg" if has_accuracy else "changed_share"
    for group, colour, marker in zip(groups, SERIES, MARKERS, strict=False):
        own = sorted((row for row in rows if group_of(row) == group), key=lambda r: r["strength"])
        own = [row for row in own if row["mean_absolute_excess_disparity"] is not None]
        points = [(row["mean_absolute_excess_disparity"], row[cost]) for row in own]
        axes.plot(
            *zip(*points, strict=True),
            marker=marker,
            color=colour,
            ms=5,
            label=canvas.title(wording.group_name(*group), 24),
        )
        for row, point in zip(own, points, strict=True):
            if group == groups[0]:
                backing = {"fc": "white", "ec": "none", "pad": 1, "alpha": 0.85}
                place = {"textcoords": "offset points", "ha": "center", "bbox": backing}
                axes.annotate(f"{row['strength']:g}", point, (0, -17), **place)
            if row["is_cheapest"]:
                label = "cheapest strength with no finding" if group == groups[0] else None
                axes.plot(*point, "o", ms=14, mfc="none", mec=INK, label=label, clip_on=False)
    axes.set_xlabel("Mean absolute excess disparity (points are labelled by strength)")
    axes.set_ylabel("Accuracy (nDCG)" if has_accuracy else "Share of each list that changed")
    axes.margins(0.06, 0.15)
    percent_axis(axes.xaxis, ticks=7)
    if not has_accuracy:
        percent_axis(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=3)
    return figure
