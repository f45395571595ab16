"""One experiment's part of a report: what to show of it, and where its figures are drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ..charts.drawing import Canvas
from ..read.data import Audit, Row, group_of
from .blocks import Picture

T = TypeVar("T")


@dataclass(frozen=True)
class Selection:
    """What a user asked to see, in their order. An empty list leaves the choice to us."""

    algorithms: Sequence[str] = ()
    groups: Sequence[tuple[str, str]] = ()
    categories: Sequence[str] = ()

    def keep(self, rows: list[Row]) -> list[Row]:
        return [
            row
            for row in rows
            if (not self.algorithms or row["algorithm"] in self.algorithms)
            and (not self.groups or group_of(row) in self.groups)
            and (not self.categories or row.get("category", self.categories[0]) in self.categories)
        ]


class Section:
    def __init__(
        self, audit: Audit, name: str, slug: str, canvas: Canvas, selection: Selection | None
    ) -> None:
        self.audit, self.name, self.slug, self.canvas = audit, name, slug, canvas
        self.selection: Selection = selection or Selection()
        self.is_on_page = selection is None

    def shown_if(self, is_wanted: bool, drawn: Iterable[T]) -> list[T]:
        """Drawing is slow, so the page has only the charts that matter. A build still writes the others' files."""
        is_shown = is_wanted or not self.is_on_page
        made = list(drawn) if is_shown or self.canvas.folder else []
        return made if is_shown else []

    def picture(
        self, figure: tuple[Any, ...], name: str, title: str, alt: str, caption: str = ""
    ) -> Picture:
        """`figure` is a chart and its arguments."""
        title = (
            title.capitalize()
            if name == "group-size"
            else f"{self.canvas.label(self.name)}: {title}"
        )
        address, key = self.canvas.draw(f"{self.slug}-{name}", title, *figure)
        return Picture(address, f"{alt} The table below has the figures.", key, caption)
