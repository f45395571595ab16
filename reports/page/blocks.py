"""One heading of the page, with its text, figures and table."""

from dataclasses import dataclass, field

from ..text.tables import Table


@dataclass(frozen=True)
class Picture:
    address: str
    alt: str
    key: dict[str, str]
    caption: str = ""


@dataclass(frozen=True)
class Block:
    title: str
    text: str
    table: Table | None = None
    pictures: list[Picture] = field(default_factory=list)
    is_folded: bool = True
    """Whether the table waits behind a click."""
    is_in_contents: bool = False
