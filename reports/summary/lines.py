"""One thing that a summary says, in the form that the page, Markdown and a terminal share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    text: str
    detail: str = ""
    label: str = ""
    anchor: str = ""
    """Where the page has its evidence."""
    step: str = ""
    """What to do about it."""

    def __str__(self) -> str:
        return f"{self.heading} " * bool(self.label) + self.body

    @property
    def heading(self) -> str:
        return self.label + ":" * (not self.label.endswith("?"))

    @property
    def body(self) -> str:
        return " ".join(filter(None, [self.text, self.detail, self.step]))
