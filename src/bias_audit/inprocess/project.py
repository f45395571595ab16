"""Reads the project's models, macros and properties."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from ..layout import is_public

_MACRO = re.compile(r"{%-? macro (\w+)\(.*?{%-? endmacro -?%}", re.DOTALL)


class Project:
    def __init__(self, folder: Path) -> None:
        models = [*folder.glob("models/**/*.sql"), *folder.glob("models/**/*.py")]
        self.files = {path.stem: path for path in [*models, *folder.glob("seeds/*.csv")]}
        self.macros = {
            match[1]: match[0]
            for path in folder.glob("macros/**/*.sql")
            for match in _MACRO.finditer(path.read_text(encoding="utf-8"))
        }

    def properties(self, name: str) -> dict[str, Any]:
        """A model's or seed's entry in the YAML file beside it."""
        return next(entry for entry in _entries(self.files[name].parent) if entry["name"] == name)

    def public_tables(self) -> list[str]:
        return sorted(
            name for name, path in self.files.items() if is_public(name) and path.suffix == ".sql"
        )


def _entries(folder: Path) -> Iterator[dict[str, Any]]:
    document = _parse((folder / f"_{folder.name}.yml").read_text(encoding="utf-8"))
    yield from document.get("models") or document["seeds"]


@lru_cache(maxsize=64)
def _parse(text: str) -> dict[str, Any]:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
