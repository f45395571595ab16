import os

from matplotlib.backends.backend_agg import FigureCanvasAgg


def assert_nothing_is_clipped(figure, name):
    """Set BIAS_AUDIT_KEEP_FIGURES to a folder to look at them."""
    FigureCanvasAgg(figure).draw()
    if folder := os.environ.get("BIAS_AUDIT_KEEP_FIGURES"):
        figure.savefig(f"{folder}/{name}.png", dpi=60)
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01, name
