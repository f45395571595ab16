"""Paths on this machine, and writing them so that no reader ever sees half a file."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import AuditError

# pathlib turns s3://bucket into s3:/bucket.
ADDRESS = re.compile(r"([A-Za-z][A-Za-z0-9+]+):/+(.*)", re.DOTALL)
# The names of the files that writers leave beside the data.
MARKER = r"([.]|~[$]|_SUCCESS|_started_|_committed_).*|_(common_)?metadata|.*_[$]folder[$]"


def local_path(path: str | os.PathLike[str]) -> Path:
    if address := ADDRESS.match(os.fspath(path)):
        raise AuditError(
            f"Only the four inputs can lie at an address such as {address[1]}://. Name a path on this "
            "machine, and copy the file there or from there."
        )
    return Path(os.path.expanduser(path))  # noqa: PTH111, since pathlib's fails without a home.


@contextmanager
def replacing(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Yield a path to write, beside `path` or `within` a folder. It replaces `path` if the block succeeds."""
    partial = (within or path.parent) / f".{path.name}.{uuid.uuid4().hex[:8]}.partial"
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
