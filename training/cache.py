"""Keeps each fit's lists under a key made of everything that decides them."""

import hashlib
import json
import time
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..files import replacing
from .top_n import Lists

_UNUSED_SECONDS = 36 * 3600


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class ListCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._opened_at = time.time()

    def load(self, key: str) -> Lists | None:
        path = self.folder / f"{key}.npz"
        try:
            with np.load(path) as stored:
                lists = Lists(stored["items"], stored["scores"])
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            return None  # Missing or damaged: train again.
        path.touch()
        return lists

    def store(self, key: str, lists: Lists) -> None:
        with replacing(self.folder / f"{key}.npz") as partial, partial.open("wb") as file:
            np.savez(file, items=lists.items, scores=lists.scores)

    def path(self, *name: object) -> Path:
        return self.folder / f"{cache_key(*name)}.parquet"

    def export(self, table: pa.Table, *name: object) -> str:
        """Write rows for the SQL to read, and return the path."""
        path = self.path(*name)
        with replacing(path) as partial:
            pq.write_table(table, partial)
        return str(path)

    def prune(self) -> None:
        """Nightly data never repeats, so what went unused for a day and a half is deleted."""
        for path in self.folder.iterdir():
            if path.stat().st_mtime < self._opened_at - _UNUSED_SECONDS:
                path.unlink()
