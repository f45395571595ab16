"""The look of every figure, legible labels, and saving."""

import base64
import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ...errors import AuditError
from ..text import wording
from .figure_cache import STAMP, Drawing, FigureCache

# Okabe and Ito's palette, which stays distinct under the common colour blindnesses.
UP, DOWN, NEUTRAL, INK, BAND = "#D55E00", "#0072B2", "#8A8A8A", "#222222", "#E9E9E9"
SERIES = ("#222222", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
MARKERS = "osD^vP"
WIDTH = 9.0
_MOST_PANELS, _LONGEST_LABEL = 150, 50

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": NEUTRAL,
    "legend.frameon": False,
    "text.parse_math": False,  # "$5 to $10" is a label, not a formula.
    "text.hinting": "no_hinting",  # So that one layout fits both the SVG and the PNG.
    "figure.constrained_layout.w_pad": 0.08,
    "text.usetex": False,
    "figure.autolayout": False,
    "svg.hashsalt": "bias-audit",
}
# matplotlib's settings hold for a whole process.
_STYLE_LOCK = threading.RLock()


Chart = Callable[..., Figure]
"""Takes a canvas, and then only plain data."""


class Canvas:
    """Makes figures for one report."""

    def __init__(
        self, folder: Path | None, run_id: str, is_synthetic: bool, cache: FigureCache | None = None
    ) -> None:
        self.cache = cache
        self.folder, self.run_id, self.is_synthetic = folder, run_id, is_synthetic
        self._fonts = {"DejaVu Sans": _characters(font_manager.findfont("DejaVu Sans"))}
        self._unread_fonts: list[str] | None = None
        self._stand_ins: dict[str, str] = {}
        self._longest = 0
        self.key: dict[str, str] = {}
        """The stand-ins of the current figure, for its caption."""

    @contextmanager
    def style(self) -> Iterator[None]:
        with _STYLE_LOCK, matplotlib.rc_context({**_STYLE, "font.family": list(self._fonts)}):
            yield

    def label(self, text: str, limit: int = 28) -> str:
        """The user's text, or a numbered stand-in where it is too long or no font can draw it."""
        text = " ".join(text.split())
        is_drawable = self._find_fonts(text)
        self._longest = max(self._longest, min(len(text), limit))
        if is_drawable and len(text) <= limit:
            return text
        mark = self._stand_ins.setdefault(text, f"[{len(self._stand_ins) + 1}]")
        self.key[mark] = text
        return f"{text[: limit - 5]}… {mark}" if is_drawable else mark

    def title(self, text: str, limit: int = 22) -> str:
        """A label above a panel, which has room for a second line but not to either side."""
        return textwrap.fill(self.label(text, 2 * limit), limit)

    def group(self, attribute: str, value: str) -> str:
        return self.label(wording.group_name(attribute, value))

    def _find_fonts(self, text: str) -> bool:
        missing = set(map(ord, text)).difference(*self._fonts.values())
        if missing and self._unread_fonts is None:
            found = sorted(font_manager.findSystemFonts())
            self._unread_fonts = sorted(found, key=lambda p: ("Bold" in p, "Sans" not in p))
        for path in list(self._unread_fonts or []) if missing else []:
            if missing & (characters := _characters(path)):
                font_manager.fontManager.addfont(path)
                self._fonts[font_manager.get_font(path).family_name] = characters
                matplotlib.rcParams["font.family"] = list(self._fonts)
                if not (missing := missing - characters):
                    break
        return not missing

    def panels(
        self, rows: int, columns: int, height: float, width: float = WIDTH, **options: Any
    ) -> tuple[Figure, Any]:
        if rows * columns > _MOST_PANELS:
            raise AuditError(
                f"That figure would have {rows * columns} panels, and the limit is {_MOST_PANELS}. "
                "Choose fewer groups or categories, or draw the heat_map."
            )
        figure = _Figure(figsize=(max(WIDTH, width), height), layout="constrained")
        return figure, figure.subplots(rows, columns, squeeze=False, **options)

    def _finish(self, figure: Figure, title: str) -> None:
        title += " (synthetic data)" if self.is_synthetic else ""
        figure.suptitle(textwrap.fill(title, 90), x=0.005, ha="left", fontsize=11.5)
        for text in figure.findobj(matplotlib.text.Text):
            text.set_fontfamily(list(self._fonts))  # Some were made before their font was found.
        self._longest, longest = 0, self._longest
        for _ in range(
            6 if longest > 24 else 0
        ):  # Long labels widen the figure until it holds them.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                figure.draw_without_rendering()
            drawn, width = figure.get_tightbbox(), figure.get_figwidth()
            narrowest = min(
                axes.get_position().width * width for axes in figure.axes if axes.get_visible()
            )
            if (lacking := max(-drawn.x0, drawn.x1 - width, 1 - narrowest)) <= 0:
                break
            figure.set_figwidth(width + 1 + lacking)

    def draw(
        self, name: str, title: str, chart: Chart, *arguments: Any
    ) -> tuple[str, dict[str, str]]:
        """The SVG as a data address, and its stand-ins. With a folder, also write it there, and a PNG."""

        def drawn() -> Drawing:
            return self._rendered(chart(self, *arguments), title)

        data = [chart.__name__, title, self.key, self.is_synthetic, arguments]
        drawing = self.cache.drawing(data, drawn) if self.cache else drawn()
        drawing = drawing.stamped(f"bias-audit run {self.run_id}")
        self.key, self._stand_ins = {}, {}
        if self.folder:
            (self.folder / f"figure-{name}.png").write_bytes(drawing.png)
            (self.folder / f"figure-{name}.svg").write_bytes(drawing.svg)
        return "data:image/svg+xml;base64," + base64.b64encode(drawing.svg).decode(), drawing.key

    def _rendered(self, figure: Figure, title: str) -> Drawing:
        self._finish(figure, title)
        svg, png = io.BytesIO(), io.BytesIO()
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            # Laid out once here; each save would otherwise draw the figure twice.
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            figure.savefig(svg, format="svg", metadata={"Description": STAMP, "Date": None})
            if self.folder:
                figure.savefig(png, format="png", dpi=150, pil_kwargs={"compress_level": 3})
        return Drawing(svg.getvalue(), png.getvalue(), self.key)


class PaperCanvas(Canvas):
    """Keeps its figures for the user. Labels are whole, unless they would crowd out the chart."""

    def __init__(self, is_synthetic: bool) -> None:
        super().__init__(None, "", is_synthetic)
        self.figures: list[Figure] = []

    def label(self, text: str, limit: int = 28) -> str:
        """Each part of `algorithm · group` has its own limit, and a group is an attribute and a value."""
        parts = text.split(" · ", 1)
        return " · ".join(map(super().label, parts, (_LONGEST_LABEL, 2 * _LONGEST_LABEL)))

    def group(self, attribute: str, value: str) -> str:
        return wording.group_name(*map(self.label, (attribute, value)))

    def title(self, text: str, limit: int = 22) -> str:
        return textwrap.fill(super().label(text, 2 * _LONGEST_LABEL), limit)

    def draw(
        self, name: str, title: str, chart: Chart, *arguments: Any
    ) -> tuple[str, dict[str, str]]:
        figure: Any = chart(self, *arguments)
        self._finish(figure, title)
        figure.keeps_text = True
        self.figures.append(figure)
        if undrawn := [
            f"{mark} is {text}" for mark, text in self.key.items() if not self._find_fonts(text)
        ]:
            warnings.warn(
                f"No font on this machine has the letters of some labels, so the figure numbers them: "
                f"{'; '.join(undrawn)}. For Chinese, Japanese and Korean, install the font Noto Sans CJK.",
                stacklevel=2,
            )
        return "", {}


class _Figure(Figure):
    keeps_text = False

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """matplotlib reads these two only as it saves, when our style is long gone."""
        text: dict[Any, Any] = (
            {"svg.fonttype": "none", "pdf.fonttype": 42} if self.keeps_text else {}
        )
        with _STYLE_LOCK, matplotlib.rc_context(text):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows a figure by itself only once pyplot is imported."""
        self.savefig(drawn := io.BytesIO(), format="png")
        return drawn.getvalue()


def _characters(path: str) -> set[int]:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):
        return set()
    # Last Resort has a glyph for everything, but each is only a box.
    return set() if "Last Resort" in font.family_name else set(font.get_charmap())


def percent_axis(axis: Any, is_signed: bool = False, ticks: int = 4) -> None:
    def text(value: float, _: int) -> str:
        return (f"{100 * value:{'+' if is_signed and abs(value) > 1e-9 else ''}.4g}%").replace(
            "-", "−"
        )

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, place: text(round(value, 9) + 0.0, place)))


def name_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
