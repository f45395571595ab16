"""Keeps each drawn figure under a key made of its data, so that only what changed is drawn again."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from PIL.PngImagePlugin import putchunk

from ...files import replacing

STAMP = "bias-audit run to be named"
_PNG_HEADER_LENGTH = 33


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    png: bytes
    key: dict[str, str]

    def stamped(self, stamp: str) -> "Drawing":
        png = io.BytesIO()
        png.write(self.png[:_PNG_HEADER_LENGTH])
        putchunk(png, b"tEXt", b"Description\0" + stamp.encode())
        png.write(self.png[_PNG_HEADER_LENGTH:])
        return Drawing(
            self.svg.replace(STAMP.encode(), stamp.encode(), 1), png.getvalue(), self.key
        )


class FigureCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._used: set[Path] = set()

    def drawing(self, data: Any, draw: Callable[[], Drawing]) -> Drawing:
        text = json.dumps([_code(), _rounded(data)], default=str)
        path = self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.zip"
        self._used.add(path)
        try:
            with zipfile.ZipFile(path) as kept:
                return Drawing(kept.read("svg"), kept.read("png"), json.loads(kept.read("key")))
        except (OSError, EOFError, KeyError, zipfile.BadZipFile):  # Missing or damaged: draw it.
            drawing = draw()
        with replacing(path) as partial, zipfile.ZipFile(partial, "w") as kept:
            for name, content in {**vars(drawing), "key": json.dumps(drawing.key)}.items():
                kept.writestr(name, content)
        return drawing

    def prune(self) -> None:
        for path in set(self.folder.iterdir()) - self._used:
            path.unlink()


def _rounded(value: Any) -> Any:
    """Sums differ in their last bits from run to run."""
    if isinstance(value, dict):
        return {key: _rounded(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return round(value, 7) + 0.0 if isinstance(value, float) else value


@cache
def _code() -> list[str]:
    sources = b"".join(
        file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))
    )
    return [version("matplotlib"), hashlib.sha256(sources).hexdigest()]
