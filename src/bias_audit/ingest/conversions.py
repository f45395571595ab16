"""Keeps each file's conversion under a key made of its content and of all that decides the result."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb

from ..files import replacing
from ..workspace import current_call, work_folder
from .request import Request
from .wholeness import require_unchanged, stamps_of


class Conversions:
    def __init__(self) -> None:
        self.folder = work_folder("converted")
        self.used: set[Path] = set()
        self.new_count = self.unchanged_count = 0

    def select(self, request: Request, path: Path, convert: Callable[[Request, Path], str]) -> str:
        """`convert` is given a request and a scratch file beside which it may write, and returns a select."""
        stamps = stamps_of([path])
        folder = self._folder_of(request, path)
        self.used.add(folder)
        try:
            kept = json.loads((folder / "kept.json").read_bytes())
            is_whole = stamps_of(kept["stamps"]) == kept["stamps"]
        except (OSError, ValueError, LookupError, TypeError):
            is_whole = False
        if not is_whole:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            own = replace(request, notes={})
            select = convert(own, folder / "rows.txt")
            require_unchanged(stamps)  # Or other content would be kept under this key.
            kept = {"select": select, "notes": own.notes, "stamps": stamps_of(folder.iterdir())}
            with replacing(folder / "kept.json") as partial:
                partial.write_text(json.dumps(kept), encoding="utf-8")
        self.new_count += not is_whole
        self.unchanged_count += is_whole
        request.adopt(kept["notes"])
        return kept["select"]

    def _folder_of(self, request: Request, path: Path) -> Path:
        if current_call.get():  # A call keeps nothing, so it need not read the file twice.
            return self.folder / f"{request.input_name}_{len(self.used)}"
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        options = {key: value for key, value in request.options.items() if key != "path"}
        decisive = [
            str(path),
            str(self.folder),
            request.input_name,
            options,
            request.columns,
            _code(),
        ]
        digest.update(json.dumps(decisive).encode())
        return self.folder / digest.hexdigest()[:32]

    def prune(self) -> None:
        """No copy outlives its file."""
        for folder in set(self.folder.iterdir()) - self.used:
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _code() -> list[str]:
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return [duckdb.__version__, hashlib.sha256(sources).hexdigest()]
