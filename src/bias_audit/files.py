"""Writes files so that no reader ever sees half of one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Yield a path to write, beside `path` or `within` a folder. It replaces `path` if the block succeeds."""
    partial = (within or path.parent) / f".{path.name}.{uuid.uuid4().hex[:8]}.partial"
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
